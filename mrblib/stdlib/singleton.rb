module Singleton
  module ClassMethods
    def instance = @singleton_instance ||= allocate.tap { |created| created.__send__(:initialize) }

    def new(*) = raise(NoMethodError, "private method `new' called for #{self}:Class")
  end

  def self.included(base) = base.extend(ClassMethods)
  def clone = raise(TypeError, "can't clone instance of singleton #{self.class}")
  def dup = raise(TypeError, "can't dup instance of singleton #{self.class}")
end
