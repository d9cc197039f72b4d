# The variables and `self` of a place in the code, as held by a block that was written there.
class Binding
  def initialize(block)
    @block = block
  end

  def eval(source, file = "(eval)", line = 1)
    Vprov::Features.run_source(Vprov::Coerce.string(source), Vprov::Features.path_of(file), line, @block)
  end

  # `eval(source, ...)`, written at this place.
  def __eval(source, other = nil, *place) = (other || self).eval(source, *place)

  def receiver = self.eval("self")
  def local_variables = self.eval("local_variables")
  def local_variable_defined?(name) = self.eval("defined?(#{name})") == "local-variable"

  def local_variable_get(name)
    return self.eval(name.to_s) if local_variable_defined?(name)

    raise NameError.new("local variable `#{name}' is not defined for the binding", name)
  end

  # A new variable lives in a new scope, which this binding moves into.
  def local_variable_set(name, value)
    setter = self.eval("#{name} = nil; ->(__value) { #{name} = __value }")
    setter.call(value)
    @block = setter
    value
  end
end

TOPLEVEL_BINDING = binding
