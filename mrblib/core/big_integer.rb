module Vprov
  # An integer beyond 62 bits. mruby's Integer cannot have instances of this kind, so it passes for one.
  class BigInteger < Numeric
    LIMB_DIGITS = 14
    LIMB_BITS = LIMB_DIGITS * 4

    class << self
      # Any integer, from hexadecimal digits with an optional minus.
      def from_hex(text)
        sign = text.start_with?("-") ? "-" : ""
        digits = text.delete_prefix("-").downcase
        digits = digits.byteslice(1, digits.bytesize) while digits.start_with?("0")
        small = digits.bytesize < 16 || (digits.bytesize == 16 && digits < "4")
        small ? "#{sign}0#{digits}".__to_i(16) : new(sign + digits)
      end

      def parse(digits, base)
        return from_hex(digits) if base == 16
        return from_hex(Native.big_from_decimal(digits)) if base == 10

        digits.chars.inject(0) do |value, digit|
          calculate(calculate(value, "*", base), "+", digit.__to_i(base))
        end
      end

      def calculate(left, operation, right)
        from_hex(Native.big_arithmetic(left.to_s(16), operation, right.to_s(16)))
      end

      def power(base, exponent, modulus = nil)
        result = exponent.to_s(2).chars.inject(1) do |value, bit|
          value = calculate(value, "*", value)
          value = calculate(value, "*", base) if bit == "1"
          modulus ? value % modulus : value
        end
        modulus ? result % modulus : result
      end

      def divmod(left, right)
        quotient = calculate(left, "/", right)
        rest = calculate(left, "%", right)
        return [quotient, rest] if rest.zero? || rest.negative? == right.negative?

        [calculate(quotient, "-", 1), calculate(rest, "+", right)]
      end

      # Works on two's complement, in pieces that fit an Integer.
      def bitwise(left, operation, right)
        count = ([left.bit_length, right.bit_length].max / LIMB_BITS) + 1
        range = 1 << (count * LIMB_BITS)
        a, b = [left, right].map { |value| (value % range).to_s(16).rjust(count * LIMB_DIGITS, "0") }
        limbs = Array.new(count) do |index|
          x, y = [a, b].map { |text| text[index * LIMB_DIGITS, LIMB_DIGITS].__to_i(16) }
          x.__send__(operation, y).to_s(16).rjust(LIMB_DIGITS, "0")
        end
        result = from_hex(limbs.join)
        left.negative?.__send__(operation, right.negative?) ? calculate(result, "-", range) : result
      end

      def compare(left, right)
        gap = calculate(left, "-", right)
        return 0 if gap.zero?

        gap.negative? ? -1 : 1
      end

      def operate(left, operation, right)
        case operation
        when :+, :-, :* then calculate(left, operation.to_s, right)
        when :divmod then divmod(left, right)
        when :/ then divmod(left, right).first
        when :% then divmod(left, right).last
        when :&, :|, :^ then bitwise(left, operation, right)
        else compare(left, right).__send__(operation, 0)
        end
      end
    end

    OPERATIONS = %i[+ - * / % divmod & | ^ <=> < <= > >=].freeze

    def initialize(hex)
      super()
      @hex = hex
      freeze
    end

    OPERATIONS.each do |operation|
      define_method(operation) do |other|
        return BigInteger.operate(self, operation, other) if other.is_a?(Integer)

        to_f.__send__(operation, other)
      end
    end

    def class = Integer
    def is_a?(type) = type == Integer || super
    alias kind_of? is_a?
    def instance_of?(type) = type == Integer
    def ==(other) = other.is_a?(Numeric) && (self <=> other) == 0
    def eql?(other) = other.is_a?(Integer) && self == other
    def hash = @hex.hash
    def coerce(other) = [other, self]

    def integer? = true
    def zero? = false
    def negative? = @hex.start_with?("-")
    def positive? = !negative?
    def even? = (self % 2).zero?
    def odd? = !even?
    def -@ = BigInteger.calculate(0, "-", self)
    def ~ = -self - 1
    def succ = self + 1
    alias next succ
    def pred = self - 1
    def div(other) = (self / other).floor
    alias modulo %
    def remainder(other) = BigInteger.calculate(self, "%", other)
    def gcd(other) = other.zero? ? abs : other.gcd(self % other)
    def **(other) = other.is_a?(Integer) ? BigInteger.power(self, other) : to_f**other
    def pow(exponent, modulus = nil) = BigInteger.power(self, exponent, modulus)
    def <<(other) = other.negative? ? self >> -other : self * (2**other)
    def >>(other) = other.negative? ? self << -other : self / (2**other)
    def [](bit) = (self >> bit) & 1
    def bit_length = negative? ? (~self).bit_length : ((@hex.size - 1) * 4) + @hex[0].to_i(16).bit_length
    def size = (abs.bit_length + 63) / 64 * 8

    def to_i = self
    alias to_int to_i
    alias floor to_i
    alias ceil to_i
    alias round to_i
    alias truncate to_i
    def to_f = Native.read_decimal(to_s)
    def to_json(*) = to_s
    def inspect = to_s

    def to_s(base = 10)
      return @hex.dup if base == 16
      return Native.big_to_decimal(@hex) if base == 10

      "#{"-" if negative?}#{abs.digits(base).reverse.map { |digit| digit.to_s(base) }.join}"
    end

    def digits(base = 10)
      rest = self
      digits = []
      until rest.zero?
        rest, digit = rest.divmod(base)
        digits << digit
      end
      digits
    end
  end
end

# Only a program that has met a big integer pays for these.
class Integer
  def self.===(other) = Numeric === other && other.is_a?(self)

  [:==, *Vprov::BigInteger::OPERATIONS].each do |operation|
    small = :"__small_#{operation}"
    alias_method small, operation
    define_method(operation) do |other|
      Vprov::BigInteger === other ? Vprov::BigInteger.operate(self, operation, other) : __send__(small, other)
    end
  end
end

class Float
  %i[+ - * / < <= > >= <=>].each do |operation|
    small = :"__small_#{operation}"
    alias_method small, operation
    define_method(operation) { |other| __send__(small, Vprov::BigInteger === other ? other.to_f : other) }
  end
end
