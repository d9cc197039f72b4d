module Vprov
  # Ruby's glob patterns: fnmatch(3) for each name, with braces and `**/` on top.
  class Glob
    class << self
      def match?(pattern, path, flags)
        patterns = (flags & File::FNM_EXTGLOB).zero? ? [pattern] : expand_braces(pattern)
        patterns.any? do |one|
          next match_name?(one, path, flags) if (flags & File::FNM_PATHNAME).zero?

          match_names?(one.split("/", -1), path.split("/", -1), flags)
        end
      end

      def match_name?(pattern, name, flags)
        options = [File::FNM_NOESCAPE, File::FNM_DOTMATCH, File::FNM_CASEFOLD].map { |bit| flags & bit != 0 }
        Native.fnmatch?(pattern, name, *options)
      end

      def expand_braces(pattern)
        characters = pattern.chars
        marks = brace_marks(characters)
        return [pattern] unless marks

        before = characters.first(marks.first).join
        after = characters.drop(marks.last + 1).join
        choices = marks.each_cons(2).map { |from, to| characters[from + 1...to].join }
        choices.flat_map { |choice| expand_braces(before + choice + after) }
      end

      private

      # Where the first outer brace, its commas and its closing brace are.
      def brace_marks(characters)
        marks = []
        depth = 0
        characters.each_with_index do |character, index|
          next if index.positive? && characters[index - 1] == "\\"

          depth += 1 if character == "{"
          marks << index if depth == 1 && "{,}".include?(character)
          return marks if character == "}" && depth.positive? && (depth -= 1).zero?
        end
        nil
      end

      def match_names?(patterns, names, flags)
        return patterns == names if patterns.empty? || names.empty?

        recursive = patterns.first == "**" && patterns.size > 1
        return true if recursive && match_names?(patterns.drop(1), names, flags)

        match_name?(patterns.first, names.first, flags) &&
          match_names?(recursive ? patterns : patterns.drop(1), names.drop(1), flags)
      end
    end

    def initialize(base, flags, sort)
      @base = base.to_s.empty? ? "." : base
      @flags = flags & ~File::FNM_CASEFOLD
      @sort = sort
    end

    def find(pattern)
      Glob.expand_braces(pattern).reject(&:empty?).flat_map do |one|
        found = walk("", one.split("/", -1), true).uniq
        @sort ? found.sort_by { |path| path.tr("/", "\0") } : found
      end
    end

    private

    # `prefix` is empty or ends in a slash. Ruby lists "." only until a wildcard has been passed.
    def walk(prefix, patterns, with_dot)
      pattern, *rest = patterns
      return descend(prefix, patterns, with_dot) if pattern == "**" && !rest.empty?

      wild = pattern.count("*?[\\").positive?
      paths = (wild ? matching(prefix, pattern, with_dot) : [pattern]).map { |name| prefix + name }
      return paths.select { |path| !path.empty? && File::Stat.find(on_disk(path), false) } if rest.empty?

      paths.flat_map { |path| walk("#{path}/", rest, with_dot && !wild) }
    end

    def descend(prefix, patterns, with_dot)
      folders = matching(prefix, "*", false).select do |name|
        File::Stat.find(on_disk(prefix + name), false)&.directory?
      end
      deeper = folders.flat_map { |name| walk("#{prefix}#{name}/", patterns, false) }
      walk(prefix, patterns.drop(1), with_dot) + deeper
    end

    def matching(prefix, pattern, with_dot)
      names = Dir.entries(on_disk(prefix)) - (with_dot ? %w[..] : %w[. ..])
      names.select { |name| Glob.match_name?(pattern, name, @flags) }
    rescue SystemCallError
      []
    end

    def on_disk(path) = path.start_with?("/") ? path : "#{@base}/#{path}"
  end
end
