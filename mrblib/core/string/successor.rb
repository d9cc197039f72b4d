module Vprov
  # String#succ and String#upto.
  module Successor
    # What a character rolls over to, and what is put before it if nothing takes the carry.
    ROLLOVERS = { "9" => %w[0 1], "z" => %w[a a], "Z" => %w[A A] }.freeze

    class << self
      def of(text)
        characters = text.chars
        index = characters.rindex { |character| kind(character) }
        return text.empty? ? "" : text.chop << (characters.last.ord + 1) unless index

        while (rollover = ROLLOVERS[characters[index]])
          characters[index] = rollover.first
          carrier = carrier_for(characters, index) or return characters.insert(index, rollover.last).join
          index = carrier
        end
        characters[index] = (characters[index].ord + 1).chr
        characters.join
      end

      def each(first, last, exclusive, &block)
        if first.size == 1 && last.size == 1
          Range.new(first.ord, last.ord, exclusive).each { |code| yield code.chr("UTF-8") }
        elsif number?(first) && number?(last)
          numbers = Range.new(first.to_i, last.to_i, exclusive)
          numbers.each { |number| yield number.to_s.rjust(first.size, "0") }
        elsif first <= last
          walk(first, last, exclusive, &block)
        end
      end

      private

      def kind(character)
        return :digit if character.between?("0", "9")

        :letter if character.between?("a", "z") || character.between?("A", "Z")
      end

      # A carry crosses punctuation only between two digits or two letters.
      def carrier_for(characters, index)
        before = characters.first(index).rindex { |character| kind(character) }
        before if before && (before == index - 1 || kind(characters[before]) == kind(characters[index]))
      end

      def number?(text) = text.match?(/\A(0|[1-9]\d*)\z/)

      def walk(text, last, exclusive)
        beyond = last.succ
        until text == beyond || (exclusive && text == last)
          yield text.dup
          break if text == last

          text = text.succ
          break if text.size > last.size || text.empty?
        end
      end
    end
  end
end
