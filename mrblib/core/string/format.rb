module Vprov
  # Kernel#format.
  class Format
    DIRECTIVE = /%(?<flags>[-+ 0#]*)(?:(?<position>\d+)\$|<(?<name>\w+)>)?(?<more_flags>[-+ 0#]*)
                 (?<width>\d+|\*)?(?:\.(?<precision>\*|\d*))?(?:<(?<late_name>\w+)>)?
                 (?:\{(?<text_name>\w+)\}|(?<type>.|\z))/mx
    BASES = { "d" => 10, "i" => 10, "u" => 10, "x" => 16, "o" => 8, "b" => 2 }.freeze
    PREFIXES = { 16 => "0x", 8 => "0", 2 => "0b" }.freeze

    def initialize(template, values)
      @template = Coerce.string(template)
      @values = values
      @used = 0
    end

    def to_s
      @template.__replace_matches(DIRECTIVE) { |directive| expand(*directive.captures) } || @template.dup
    end

    private

    def expand(flags, position, name, more_flags, width, precision, late_name, text_name, type)
      return "%" if type == "%"

      @flags = flags + more_flags
      @width = number(width) || 0
      @flags += "-" if @width.negative?
      @precision = number(precision)
      name ||= late_name || text_name
      raise ArgumentError, "incomplete format specifier; use %% (double %) instead" if type == ""

      convert(name ? named_value(name) : value_at(position), type || "s")
    end

    def number(text) = text == "*" ? value_at(nil) : text&.to_i

    def value_at(position)
      @values.fetch((position ? position.to_i : @used += 1) - 1) { raise ArgumentError, "too few arguments" }
    end

    def named_value(name)
      hash = @values.first
      raise ArgumentError, "one hash required" unless hash.is_a?(Hash)

      hash.fetch(name.to_sym) { hash[name.to_sym] || raise(KeyError, "key<#{name}> not found") }
    end

    def convert(value, type)
      case type
      when "s" then value.to_s.then { |text| pad(text[0, @precision || text.size]) }
      when "p" then convert(value.inspect, "s")
      when "c" then pad(value.is_a?(String) ? value.chr : value.chr("UTF-8"))
      when "d", "i", "u", "x", "o", "b" then integer(Integer(value), BASES[type])
      when "X", "B" then convert(value, type.downcase).upcase
      when "f", "e", "E", "g", "G" then decimal(Float(value), type)
      else raise ArgumentError, "malformed format string - %#{type}"
      end
    end

    def flag?(flag) = @flags.include?(flag)
    def pad(text) = flag?("-") ? text.ljust(@width.abs) : text.rjust(@width)
    def sign_of(value) = value.negative? ? "-" : ["+", " "].find { |sign| flag?(sign) }.to_s

    def integer(value, base)
      prefix = flag?("#") && !value.zero? ? PREFIXES[base] : ""
      return complement(value, base, prefix) if value.negative? && base != 10 && !flag?("+") && !flag?(" ")

      prefix = "#{sign_of(value)}#{prefix}"
      pad(prefix + value.abs.to_s(base).rjust(digit_count(prefix), "0"))
    end

    # A negative number is shown in two's complement, as in "..f01".
    def complement(value, base, prefix)
      top = (base - 1).to_s(base)
      digits = ((base**(value.abs.to_s(base).size + 1)) + value).to_s(base).sub(/\A#{top}+/, top)
      pad("#{prefix}..#{digits.rjust(digit_count(prefix) - 2, top)}")
    end

    def digit_count(prefix) = @precision || (flag?("0") && !flag?("-") ? @width - prefix.size : 0)

    def decimal(value, type)
      return pad(value.nan? ? "NaN" : "#{sign_of(value)}Inf") unless value.finite?

      Native.format_decimal("%#{@flags}#{@width.abs.nonzero?}.#{@precision || 6}#{type}", value)
    end
  end
end
