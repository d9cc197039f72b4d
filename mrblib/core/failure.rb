module Vprov
  # A failure that is worded for the user. Without a location it takes the innermost line of the user's files.
  class Error < StandardError
    attr_reader :hint, :location

    def initialize(message = nil, hint: nil, location: nil)
      super(message)
      @hint = hint
      @location = location
    end
  end

  # Carries exceptions between C++ and Ruby.
  module Failure
    class << self
      def from_native(description)
        name, message, *details = description
        type = Bridge.constant(name)
        return type.new(message, *details) unless type == Error

        hint, location = details.map { |text| text.empty? ? nil : text }
        Error.new(message, hint: hint, location: location)
      end

      # The place, the message and the hint, or nil for an interrupt.
      def report(error)
        return if error.is_a?(Interrupt)

        $stderr.puts(error.inspect, error.backtrace) if Native.setting("VPROV_RUBY_BACKTRACE")
        [Vprov.location_of(error).to_s, error.message.to_s, error.respond_to?(:hint) ? error.hint.to_s : ""]
      end
    end
  end

  # Locations are given relative to this folder.
  def self.root=(folder)
    Native.set_root(folder.to_s)
  end

  # "file:line" of a block, or of the innermost of the user's lines that an exception passed. Nil if it has none.
  def self.location_of(subject)
    return Native.proc_location(subject) if subject.is_a?(Proc)
    return subject.location if subject.respond_to?(:location) && subject.location

    subject.backtrace&.each do |frame|
      path, _, line = frame.split(":in ").first.rpartition(":")
      name = Native.user_file_name(path)
      return "#{name}:#{line}" if name
    end
    nil
  end
end
