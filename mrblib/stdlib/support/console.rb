module Vprov
  # Where the standard output of Ruby code, and of the programs that it starts, goes.
  module Console
    class << self
      # The folder of the Vagrantfile that is being evaluated.
      attr_accessor :project

      # From now on it goes to standard error, which leaves standard output to vprov's own results.
      def divert = @diverted = true

      def descriptor(number) = number == 1 && @diverted ? 2 : number
    end
  end
end
