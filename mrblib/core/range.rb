class Range
  alias __each each

  def each(&block)
    return to_enum(:each) unless block
    return __each(&block) unless self.begin.is_a?(Integer) && (self.end.nil? || self.end.is_a?(Numeric))

    value = self.begin
    limit = self.end || Float::INFINITY
    while exclude_end? ? value < limit : value <= limit
      __check_time
      yield value
      value += 1
    end
    self
  end

  def step(stride = 1, &block)
    raise ArgumentError, "step can't be 0" if stride.zero?
    raise ArgumentError, "step can't be negative" if stride.negative? && !self.begin.is_a?(Numeric)
    return to_enum(:step, stride) unless block

    if [self.begin, self.end, stride].any?(Float)
      self.begin.__float_step(self.end, stride, exclude_end?, &block)
    elsif self.begin.is_a?(Numeric)
      self.begin.step(self.end, stride) { |value| yield value unless exclude_end? && value == self.end }
    else
      each_with_index { |value, index| yield value if (index % stride).zero? }
    end
    self
  end
  alias % step

  alias __to_a to_a

  def to_a = self.begin.is_a?(Integer) && self.end.is_a?(Integer) && self.begin > self.end ? [] : __to_a
  alias entries to_a

  def bsearch(&block) = to_a.bsearch(&block)

  def __covers?(value)
    low = self.begin.nil? ? -1 : self.begin <=> value
    high = self.end.nil? ? -1 : value <=> self.end
    !low.nil? && !high.nil? && low <= 0 && (exclude_end? ? high.negative? : high <= 0)
  end

  def cover?(other)
    return __covers?(other) unless other.is_a?(Range)

    shares_end = other.exclude_end? && other.end == self.end
    inside_end = self.end.nil? || shares_end || (other.end && cover?(other.end))
    !!((other.begin.nil? ? self.begin.nil? : cover?(other.begin)) && inside_end)
  end

  def ===(other) = __covers?(other)

  # A range of strings holds only what it would list.
  def include?(value) = self.begin.is_a?(String) && self.end ? super : __covers?(value)
  alias member? include?

  alias __first_value min
  alias __last_value max

  def min(count = nil, &block) = count ? super : __first_value(&block)
  def max(count = nil, &block) = count ? super : __last_value(&block)
  def minmax(&block) = block ? super : [min, max]
end
