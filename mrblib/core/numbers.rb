class Numeric
  def integer? = false
  def real? = true
  def to_int = to_i
  def magnitude = abs
  def abs2 = self * self
  def fdiv(other) = to_f / other.to_f
  def coerce(other) = other.instance_of?(self.class) ? [other, self] : [Float(other), Float(self)]

  def step(limit = nil, stride = nil, to: limit, by: stride || 1, &block)
    raise ArgumentError, "step can't be 0" if by == 0
    return to_enum(:step, to, by) unless block
    return __float_step(to, by, false, &block) if [self, to, by].any?(Float)

    value = self
    while to.nil? || (by.positive? ? value <= to : value >= to)
      yield value
      value += by
    end
    self
  end

  # Multiplies, because adding would pile up rounding errors.
  def __float_step(limit, stride, exclusive)
    steps = ((limit || (stride * Float::INFINITY)) - self) / stride.to_f
    error = (abs + limit.abs + (limit - self).abs) / stride.abs * Float::EPSILON if limit&.finite?
    slack = [error || 0, 0.5].min
    index = 0
    while exclusive ? index < steps - slack : index <= steps + slack
      value = (index * stride.to_f) + self
      yield limit && (stride.positive? ? value > limit : value < limit) ? limit.to_f : value
      index += 1
    end
    self
  end
end

[Integer, Float].each { |type| type.remove_method(:step) if type.__instance_methods(false).include?(:step) }

class Integer
  def self.sqrt(number)
    root = Math.sqrt(number.to_f).to_i
    root = (root + (number / root)) / 2 while root.positive? && root > number / root
    root
  end

  def integer? = true
  def even? = (self % 2).zero?
  def odd? = !even?
  def pred = self - 1
  def ord = self
  def size = 8
  def numerator = self
  def denominator = 1
  def [](bit) = (self >> bit) & 1
  def bit_length = (negative? ? ~self : self).then { |value| value.zero? ? 0 : value.to_s(2).size }
  def gcd(other) = other.zero? ? abs : other.gcd(self % other)
  def lcm(other) = zero? || other.zero? ? 0 : (self / gcd(other) * other).abs
  def div(other) = (self / other).floor
  def remainder(other) = (abs % other.abs) * (negative? ? -1 : 1)
  def quo(other) = other.is_a?(Integer) ? Rational(self, other) : self / other

  def digits(base = 10)
    raise Math::DomainError, "out of domain" if negative?

    self < base ? [self] : [self % base, *(self / base).digits(base)]
  end

  def floor(digits = 0) = digits.negative? ? self - (self % (10**-digits)) : self
  def ceil(digits = 0) = -(-self).floor(digits)
  def truncate(digits = 0) = negative? ? ceil(digits) : floor(digits)

  def round(digits = 0, half: :up)
    return self unless digits.negative?
    return -(-self).round(digits, half: half) if negative?

    unit = 10**-digits
    units, rest = divmod(unit)
    up = rest * 2 == unit ? { up: true, even: units.odd?, down: false }.fetch(half.to_sym) : rest * 2 > unit
    (up ? units + 1 : units) * unit
  end

  alias __power **
  alias __shift_left <<

  def **(other)
    return __power(other.to_f) unless other.is_a?(Integer)
    return Rational(1, self**-other) if other.negative?

    bit_length * other < 62 ? __power(other) : Vprov::BigInteger.power(self, other)
  end

  def pow(exponent, modulus = nil)
    modulus ? Vprov::BigInteger.power(self, exponent, modulus) : self**exponent
  end

  def <<(other)
    return __shift_left(other) if other <= 0 || (other < 31 && abs < 0x8000_0000)

    Vprov::BigInteger.calculate(self, "*", 2**other)
  end

  alias __byte chr

  def chr(encoding = nil)
    return [self].pack("U") if encoding && Encoding.find(encoding) == Encoding::UTF_8 && between?(0, 0x10FFFF)
    raise RangeError, "#{self} out of char range" unless between?(0, 255)

    __byte.__mark_binary(self > 127)
  end
end

class Float
  def to_s
    return nan? ? "NaN" : "#{"-" if negative?}Infinity" unless finite?

    mantissa, exponent = Vprov::Native.shortest_decimal(self).split("e")
    point = exponent.to_i + 1
    sign = "-" if mantissa.start_with?("-")
    digits = mantissa.delete(".-")
    scientific = point < -3 || (point > 15 && point >= digits.size)
    return "#{mantissa}#{".0" if digits.size == 1}e#{exponent}" if scientific
    return "#{sign}0.#{"0" * -point}#{digits}" if point <= 0

    digits = digits.ljust(point + 1, "0")
    "#{sign}#{digits[0, point]}.#{digits[point..]}"
  end
  alias inspect to_s

  alias __to_i to_i
  alias __floor floor
  alias __round round

  def to_i = finite? && abs >= 9.0e18 ? Vprov::Native.format_decimal("%.0f", self).to_i : __to_i
  def div(other) = other.zero? ? raise(ZeroDivisionError, "divided by 0") : (self / other).floor

  def ceil(digits = 0)
    (-self).floor(digits).then { |value| value.zero? && digits.positive? ? value.abs : -value }
  end

  def truncate(digits = 0) = negative? ? ceil(digits) : floor(digits)

  def floor(digits = 0)
    return (abs >= 9.0e18 ? to_i : __floor).floor(digits) unless digits.positive?
    return self unless __has_digit?(digits)

    scale = 10.0**digits
    units = (self * scale).__floor
    (units + 1) / scale > self ? units / scale : (units + 1) / scale
  end

  def round(digits = 0, half: :up)
    return to_i.round(digits, half: half) if digits.negative? || (digits.zero? && !__has_digit?(0))
    return self unless __has_digit?(digits)

    scale = 10.0**digits
    units = (abs * scale).__floor
    excess = abs <=> (units + 0.5) / scale
    tie = { up: true, even: units.odd?, down: false }.fetch(half.to_sym)
    units += 1 if excess.zero? ? tie : excess.positive?
    (digits.zero? ? units : units / scale) * (negative? ? -1 : 1)
  end

  # Whether the number is precise beyond that decimal place.
  def __has_digit?(digits) = finite? && abs * (10.0**digits) < 4.5e15
end

class Rational
  def floor = numerator / denominator
  def ceil = -(-numerator / denominator)
  def truncate = to_i
  def round = ((numerator.abs * 2) + denominator) / (denominator * 2) * (negative? ? -1 : 1)
end

module Comparable
  def clamp(low, high = nil)
    low, high = low.begin, low.end if low.is_a?(Range)
    raise ArgumentError, "min argument must be smaller than max argument" if low && high && low > high
    return low if low && self < low

    high && self > high ? high : self
  end
end
