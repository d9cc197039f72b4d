module Vagrant
  module Config
    # The argument of a trigger's block.
    class Trigger < Section
      settings %i[abort exit_codes ignore info name on_error only_on ruby run run_remote type warn]

      def ruby(&block) = block ? @__record.set(:ruby, block) : @__record[:ruby]
    end

    # `config.trigger`
    class Triggers < Section
      Entry = Struct.new(:timing, :events, :config, :where)

      attr_reader :__entries

      def initialize
        super
        @__entries = []
      end

      def initialize_copy(original)
        super
        @__entries = @__entries.dup
      end

      def before(*events, &block) = __add(:before, events, block)
      def after(*events, &block) = __add(:after, events, block)

      def __absorb(other)
        super
        @__entries.concat(other.__entries)
      end

      def __known_names = %i[before after]

      private

      def __add(timing, events, block)
        config = Trigger.new
        config.set_options(events.pop) if events.last.is_a?(Hash)
        block&.call(config)
        @__entries << Entry.new(timing, events.flatten, config, config.__record.where)
        nil
      end
    end
  end
end
