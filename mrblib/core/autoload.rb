class Module
  def autoload(name, feature)
    (Vprov::AUTOLOADS[name.to_sym] ||= {})[self] = feature
    nil
  end

  alias __const_missing const_missing

  def const_missing(name)
    scope, feature = Vprov::AUTOLOADS[name]&.first
    return __const_missing(name) unless scope

    Vprov::AUTOLOADS[name].delete(scope)
    require feature
    scope.const_get(name)
  end
end

module Kernel
  def autoload(name, feature) = Object.autoload(name, feature)
end

Vprov::AUTOLOADS = {}
