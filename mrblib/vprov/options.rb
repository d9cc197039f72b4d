module Vprov
  # The rules for the values of vprov's own options, wherever they stand.
  module Options
    Rule = Struct.new(:wanted, :example, :test)

    COUNT = Rule.new("a whole number from 1 up", "1", ->(value) { value.is_a?(Integer) && value.between?(1, 1 << 30) })
    FLAG = Rule.new("true or false", "true", ->(value) { value == true || value == false })
    SECONDS = Rule.new("a number of seconds above 0", "30",
                       ->(value) { value.is_a?(Numeric) && value > 0 && value < 1 << 30 })
    RULES = {
      batch: COUNT, quorum: COUNT, rerun: FLAG, keep: FLAG, recover: FLAG, timeout: SECONDS, interval: SECONDS,
      retries: Rule.new("a whole number from 0 up", "2",
                        ->(value) { value.is_a?(Integer) && value.between?(0, 1 << 30) }),
      watch: Rule.new("paths or stages", '["conf/*.yml", :build]',
                      lambda { |value|
                        [value].flatten.all? { |item| item.is_a?(String) || item.is_a?(Symbol) || item.is_a?(Pathname) }
                      })
    }.freeze

    # The value, or nil if it is wrong.
    def self.checked(name, value, owner, where, findings)
      rule = RULES[name]
      return value if value.nil? || rule.nil? || rule.test.call(value)

      findings.error("#{name}: of #{owner} must be #{rule.wanted}, not #{Findings.quote(value)}", where,
                     "For example: #{name}: #{rule.example}")
    end

    # The name of a stage, a group or the like as a String.
    def self.name_of(noun, value)
      return value.to_s if (value.is_a?(String) || value.is_a?(Symbol)) && !value.empty?

      raise Error.new("#{Findings.quote(value)} cannot be the name of #{noun}", hint: "Use a Symbol or a String.")
    end
  end
end
