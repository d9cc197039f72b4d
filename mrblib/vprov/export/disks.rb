module Vprov
  module Export
    class Disks
      TYPES = %i[disk dvd floppy].freeze
      EXAMPLES = { size: 'size: "10GB"', file: 'file: "install.iso"' }.freeze
      SIZE = /\A\s*(\d+(?:\.\d+)?)\s*(?:([KMGTP])i?)?B?\s*\z/i
      UNITS = [nil, "K", "M", "G", "T", "P"].freeze

      def initialize(context)
        @context = context
      end

      def of(disks)
        names = {}
        disks.map do |disk|
          record = disk.options
          check(disk.type, record)
          check_name(record, names)
          { type: disk.type, options: @context.settings(record, record.values.merge(size: bytes(record))) }
        end
      end

      private

      def check(type, record)
        @context.findings.unknown("kind of disk", type, TYPES, record.where) unless TYPES.include?(type)
        needed = { disk: :size, dvd: :file }[type]
        return if needed.nil? || record[needed]

        @context.error("a #{type} needs #{needed}:", record.where, "For example: #{EXAMPLES[needed]}")
      end

      def check_name(record, names)
        name = record[:primary] ? "primary" : record[:name] && "named #{Findings.quote(record[:name])}"
        unless name
          return @context.error("this disk has no name", record.where, "Give it name: or primary: true.")
        end

        first = names[name] ||= record
        return if first.equal?(record)

        @context.error("two disks are #{name} (also at #{first.where})", record.where, "Change one.")
      end

      def bytes(record)
        size = @context.plain(record[:size], record.where)
        return size if size.nil? || (size.is_a?(Integer) && size > 0)

        number, unit = SIZE.match(size.to_s)&.captures
        return (number.to_f * (1024**UNITS.index(unit&.upcase))).to_i if number

        @context.error("#{Findings.quote(size)} is not a size", record.where, 'For example: size: "10GB"')
      end
    end
  end
end
