module Vprov
  # Constants that are loaded on first use.
  module Autoload
    @pending = {} # name => { module => feature }

    class << self
      def add(scope, name, feature)
        (@pending[name.to_sym] ||= {})[scope] = feature
      end

      def feature(scope, name) = @pending[name.to_sym]&.fetch(scope, nil)

      # The module in whose name `name` is pending, as seen from `start`.
      def scope_for(start, name)
        scopes = @pending[name]
        (start.ancestors + enclosing(start)).find { |scope| scopes.key?(scope) } if scopes && !scopes.empty?
      end

      def load(scope, name)
        feature = @pending[name].delete(scope) or return
        Features.require_embedded(feature) { require feature }
      end

      def load_all(name)
        @pending[name]&.keys&.each { |scope| load(scope, name) }
      end

      private

      # mruby does not say where a constant was written, but a module's name does.
      def enclosing(scope)
        names = scope.to_s.delete_prefix("#<Class:").delete_suffix(">").split("::")
        names.each_with_object([Object]) do |name, scopes|
          break scopes if name.start_with?("#") || !scopes.first.__const_defined?(name.to_sym, false)

          scopes.unshift(scopes.first.const_get(name))
        end
      end
    end
  end
end

class Module
  def autoload(name, feature)
    Vprov::Autoload.add(self, name, Vprov::Features.path_of(feature)) unless __const_defined?(name, false)
    nil
  end

  def autoload?(name) = Vprov::Autoload.feature(self, name)

  alias __const_missing const_missing
  alias __const_defined? const_defined?

  def const_missing(name)
    scope = Vprov::Autoload.scope_for(self, name)
    return __const_missing(name) unless scope

    Vprov::Autoload.load(scope, name)
    scope.const_get(name)
  end

  def const_defined?(name, inherit = true)
    first, rest = name.to_s.split("::", 2)
    return Object.const_defined?(rest) if first == ""

    found = __const_defined?(first, inherit) || autoload?(first) || (inherit && Object.autoload?(first))
    found && rest ? const_get(first).const_defined?(rest, false) : !!found
  end
end

module Kernel
  def autoload(name, feature) = Object.autoload(name, feature)
end
