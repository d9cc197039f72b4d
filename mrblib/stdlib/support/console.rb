module Vprov
  # Where the standard output of Ruby code, and of the programs that it starts, goes.
  #
  # Once diverted, what Ruby prints is held until Ruby waits for something or is done. By then a secret that was
  # cut across two writes is whole, and the blocks that call it a secret have run.
  module Console
    MOST_HELD = 1 << 20

    @held = +""
    @lists = []
    @hidden = []

    class << self
      # The folder of the Vagrantfile that is being evaluated.
      attr_accessor :project

      # From now on it goes to standard error, which leaves standard output to vprov's own results.
      def divert = @diverted = true

      def descriptor(number) = number == 1 && @diverted ? 2 : number
      def takes?(number) = @diverted && descriptor(number) == 2
      def masks? = @diverted && (Native.any_secret? || !listed.empty?)
      def holding? = !@held.empty?

      def write(text)
        @held << text
        show_lines if @held.bytesize > MOST_HELD && text.include?("\n")
        text.bytesize
      end

      # Takes what config.vagrant.sensitive is set to. The file may add to it later.
      def list(secrets) = @lists << secrets
      def listed = @lists.flatten.compact.map(&:to_s).uniq

      # Each only once, since working out its encodings takes longer than showing a line.
      def hide_listed
        (listed - @hidden).each do |secret|
          Native.hide_listed(secret)
          @hidden << secret.dup
        end
      end

      def show_all
        return unless holding?

        hide_listed
        Native.show(@held)
        @held = +""
      end

      # All but an end that may be the start of a secret.
      def show_settled
        hide_listed
        show_first(Native.settled_length(@held))
      end

      def show_lines = show_first(@held.bytesize - @held.rpartition("\n").last.bytesize)

      private

      def show_first(bytes)
        @held, rest = @held.byteslice(0, bytes), @held.byteslice(bytes, @held.bytesize)
        show_all
        @held = rest
      end
    end
  end
end
