class Struct
  include Enumerable

  class << self
    alias __define new

    def new(*members, keyword_init: false, &body)
      type = __define(*members)
      type.include(KeywordInit) if keyword_init
      type.define_singleton_method(:keyword_init?) { keyword_init || nil }
      type.class_eval(&body) if body
      type
    end
  end

  module KeywordInit
    def initialize(values = {})
      raise ArgumentError, "wrong number of arguments (given 1, expected 0)" unless values.is_a?(Hash)

      values = values.transform_keys(&:to_sym)
      unknown = values.keys - members
      raise ArgumentError, "unknown keywords: #{unknown.join(", ")}" unless unknown.empty?

      super(*values.values_at(*members))
    end
  end

  def inspect
    name = "#{self.class.name} " if self.class.name
    __inspect_once("#<struct #{self.class}:...>") do
      "#<struct #{name}#{to_h.map { |member, value| "#{member}=#{value.inspect}" }.join(", ")}>"
    end
  end
  alias to_s inspect

  def to_h(&block) = members.zip(to_a).to_h(&block)
  def each(&block) = block ? tap { to_a.each(&block) } : to_enum(:each)
  def each_pair(&block) = block ? tap { to_h.each(&block) } : to_enum(:each_pair)
end
