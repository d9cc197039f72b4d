class ERB
  module Util
    extend self

    def html_escape(text) = CGI.escapeHTML(text.to_s)
    alias h html_escape
    def url_encode(text) = URI.percent_encode(text.to_s, /[^a-zA-Z0-9_.~-]/)
    alias u url_encode
  end

  # Turns a template into Ruby, keeping each line's number.
  class Compiler
    TOKEN = /(<%%|%%>|^[ \t]*<%-|<%[-=#]?|-?%>\n?|\n)/
    ESCAPES = { "\\" => "\\\\", '"' => '\\"', "#" => "\\#", "\r" => "\\r", "\n" => "\\n", "\0" => "\\x00" }.freeze
    # In characters. mruby takes no literal of more than 64 KiB.
    LONGEST_LITERAL = 8000
    # mruby's parser walks a list of statements for each one that it adds, so they go in parentheses by so many.
    LONGEST_GROUP = 128

    def initialize(trim_mode, variable)
      @mode = trim_mode.is_a?(Integer) ? ["", ">", "<>"].fetch(trim_mode) : trim_mode.to_s
      @variable = variable
      @code = "#{variable} = +'';"
      @pending = ""
      @grouped = 0
    end

    def compile(template)
      template.each_line { |line| code_line?(line) ? percent(line) : scan(line) }
      flush_text
      end_group
      "#{@code}#{@variable}"
    end

    private

    def code_line?(line) = @mode.include?("%") && !@tag && line.start_with?("%")

    def percent(line)
      return scan(line[1..]) if line.start_with?("%%")

      flush_text
      end_group
      @code << line[1..].chomp << "\n"
    end

    def scan(line)
      @starts_with_tag = line.start_with?("<%") && !line.start_with?("<%%") unless @tag
      line.split(TOKEN).each { |token| @tag ? inside(token) : outside(token) }
    end

    def outside(token)
      return @pending << "<%" if token == "<%%"
      return @pending << token unless token.lstrip.start_with?("<%")

      dash = token.end_with?("-")
      @pending << token[0...-3] if dash && !@mode.include?("-")
      flush_text
      @pending << "-" if dash && !@mode.include?("-")
      @tag = token.lstrip
    end

    def inside(token)
      return @pending << (token == "%%>" ? "%>" : token) unless token.start_with?("%>", "-%>")

      dash = token.start_with?("-")
      @pending << "-" if dash && !@mode.include?("-")
      flush_tag
      return unless token.end_with?("\n")

      trims?(dash) ? @code << "\n" : @pending << "\n"
    end

    def trims?(dash)
      return dash if @mode.include?("-")

      @mode.include?("<>") ? @starts_with_tag : @mode.include?(">")
    end

    def flush_text
      0.step(@pending.size - 1, LONGEST_LITERAL) do |start|
        output(literal(@pending[start, LONGEST_LITERAL]))
      end
      @code << line_breaks
      @pending = ""
    end

    def literal(text)
      "\"#{ESCAPES.inject(text) { |escaped, pair| Vprov::Native.replace_bytes(escaped, *pair) }}\""
    end

    def line_breaks = "\n" * (@pending.bytesize - Vprov::Native.replace_bytes(@pending, "\n", "").bytesize)

    def flush_tag
      case @tag
      when "<%=" then output("((#{@pending}).to_s)")
      when "<%#" then @code << line_breaks
      else
        end_group
        @code << "#{@pending};"
      end
      @pending = ""
      @tag = nil
    end

    def output(expression)
      @code << "#{"(" if @grouped.zero?}#{@variable} << #{expression};"
      end_group if (@grouped += 1) == LONGEST_GROUP
    end

    def end_group
      @code << ");" if @grouped.positive?
      @grouped = 0
    end
  end

  attr_reader :src
  attr_accessor :filename

  def initialize(template, _safe_level = nil, old_mode = nil, old_var = nil, trim_mode: nil, eoutvar: nil)
    @origin = Vprov::Text.origin(template)
    text = Vprov::Text.clean(template) { |problem| raise ArgumentError, "(#{@origin || "erb"}): #{problem}" }
    text = Vprov::Text.with_line_feeds(text) if @origin
    @src = Compiler.new(trim_mode || old_mode, eoutvar || old_var || "_erbout").compile(text)
  end

  def result(context = TOPLEVEL_BINDING.dup)
    file = filename || @origin
    Vprov::Text.remember(context.eval(src, file || "(erb)", 1), file && "#{file}, after ERB")
  end

  def run(context = TOPLEVEL_BINDING.dup) = print(result(context))

  def result_with_hash(variables)
    code = "->(#{variables.keys.join(", ")}) { #{src}\n}"
    evaluate = TOPLEVEL_BINDING.eval(code, filename || @origin || "(erb)", 1)
    evaluate.call(*variables.values)
  end
end
