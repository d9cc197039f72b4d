# Serves `Marshal.load(Marshal.dump(value))`, the usual deep copy. The dump is a ticket for a copy kept here.
module Marshal
  PREFIX = "vprov-marshal-#{Vprov::Native.random_seed}-".freeze
  @copies = []

  class << self
    def dump(value, stream = nil)
      raise unsupported if stream

      @copies << copy(value, {})
      "#{PREFIX}#{@copies.size - 1}"
    end

    def load(ticket)
      raise unsupported unless ticket.is_a?(String) && ticket.start_with?(PREFIX)

      copy(@copies.fetch(ticket.delete_prefix(PREFIX).to_i), {})
    end

    private

    def unsupported
      Vprov::Error.new("vprov's Marshal only copies values within a run", hint: "Store data as JSON or YAML.")
    end

    def copy(value, seen)
      case value
      when nil, true, false, Numeric, Symbol, Module, Range, Regexp then value
      when Proc then raise TypeError, "no _dump_data is defined for class Proc"
      else seen[value.__id__] || fill(seen[value.__id__] = value.dup, seen)
      end
    end

    def fill(object, seen)
      case object
      when Array then object.map! { |item| copy(item, seen) }
      when Hash then object.transform_values! { |item| copy(item, seen) }
      when Struct then object.each_pair { |name, item| object[name] = copy(item, seen) }
      end
      object.instance_variables.each do |name|
        object.instance_variable_set(name, copy(object.instance_variable_get(name), seen))
      end
      object
    end
  end
end
