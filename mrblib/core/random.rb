# Gives the same numbers for a seed as CRuby does, since files derive addresses and ports from them.
class Random
  class << self
    def new_seed = Vprov::Native.random_seed
    def default = @default ||= new
    def rand(*limit) = default.rand(*limit)
    def random_number(limit = 0) = default.random_number(limit)
    def bytes(count) = default.bytes(count)
    def urandom(count) = Array.new(count) { new_seed & 0xff }.pack("C*").b
    def seed = default.seed

    def srand(seed = new_seed)
      previous = self.seed
      @default = new(seed)
      previous
    end
  end

  attr_reader :seed

  def initialize(seed = Random.new_seed)
    @seed = Vprov::Coerce.integer(seed)
    @words = []
    @drawn = 0
  end

  def rand(limit = 1.0)
    return within(limit) if limit.is_a?(Range)
    raise ArgumentError, "invalid argument - #{limit.inspect}" unless limit&.positive?

    limit.is_a?(Float) ? fraction * limit : up_to(limit - 1)
  end

  def random_number(limit = 0) = limit.is_a?(Range) || limit&.positive? ? rand(limit) : rand
  def bytes(count) = Array.new((count + 3) / 4) { word }.pack("V*").byteslice(0, count).b

  private

  def word
    if @words.empty?
      @words = Vprov::Native.twister_words(seed.abs.digits(1 << 32), @drawn, [@drawn, 64].max).reverse
      @drawn += @words.size
    end
    @words.pop
  end

  def fraction = (((word >> 5) << 26) + (word >> 6)) / (1 << 53).to_f

  def fraction_up_to_one
    (Vprov::BigInteger.calculate((word << 32) | word, "*", (1 << 53) + 1) >> 64) / (1 << 53).to_f
  end

  # Draws 32 bits at a time from the top, and starts again once the number is too large.
  def up_to(limit)
    bits = limit.bit_length
    loop do
      value = (0...bits).step(32).to_a.reverse.inject(0) do |high, shift|
        drawn = high | ((word & ((1 << [bits - shift, 32].min) - 1)) << shift)
        drawn > limit ? break : drawn
      end
      return value if value
    end
  end

  def within(range)
    valid = range.begin && range.end && range.cover?(range.begin)
    raise ArgumentError, "invalid argument - #{range}" unless valid

    span = range.end - range.begin
    return range.begin + up_to(range.exclude_end? ? span - 1 : span) unless span.is_a?(Float)

    range.begin + ((range.exclude_end? ? fraction : fraction_up_to_one) * span)
  end
end
