module Vprov
  # The notation of String#tr, #delete, #count and #squeeze, such as "^a-z0-9".
  class CharacterSet
    class << self
      # A block that says whether a character is in all of the sets.
      def test(notations)
        sets = notations.map { |notation| new(notation) }
        proc { |character| sets.all? { |set| set.index(character) } }
      end

      def translate(text, from, to, squeeze)
        from = new(from)
        to = expand(to.chars)
        previous = nil
        text.chars.map do |character|
          index = from.index(character)
          replacement = index && (to[index] || to.last || "")
          repeated = squeeze && replacement && replacement == previous
          previous = replacement
          repeated ? "" : replacement || character
        end.join
      end

      def expand(rest)
        characters = []
        until rest.empty?
          rest.shift if rest.first == "\\" && ["-", "\\", "^"].include?(rest[1])
          first = rest.shift
          next characters << first unless rest.first == "-" && rest.size > 1

          last = rest.shift(2).last
          raise ArgumentError, "invalid range \"#{first}-#{last}\" in string transliteration" if last < first

          characters.concat((first.ord..last.ord).map { |code| code.chr(first.__binary? ? nil : "UTF-8") })
        end
        characters
      end
    end

    def initialize(notation)
      characters = Coerce.string(notation).chars
      @negated = characters.size > 1 && characters.first == "^"
      @indexes = CharacterSet.expand(characters.drop(@negated ? 1 : 0)).each_with_index.to_h
    end

    # The character's place in the set, or nil. All that a negated set holds comes last.
    def index(character)
      return @indexes[character] unless @negated

      -1 unless @indexes.key?(character)
    end
  end
end
