class Symbol
  def id2name = to_s
  def size = to_s.size
  alias length size
  def [](*place) = to_s[*place]
  alias slice []
  def start_with?(*prefixes) = to_s.start_with?(*prefixes)
  def end_with?(*suffixes) = to_s.end_with?(*suffixes)
  def =~(other) = to_s =~ other
  def match(*arguments, &block) = to_s.match(*arguments, &block)
  def match?(*arguments) = to_s.match?(*arguments)
  def succ = to_s.succ.to_sym
  alias next succ
  def swapcase = to_s.swapcase.to_sym
  def encoding = to_s.encoding

  alias __inspect inspect

  def inspect
    return __inspect if to_s.ascii_only?

    to_s.match?(/\A[[:alpha:]_][[:alnum:]_]*[?!=]?\z/) ? ":#{self}" : ":#{to_s.inspect}"
  end
end
