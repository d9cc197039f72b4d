module Vprov
  module Export
    # What every part of one export shares.
    class Context
      # The hint for what only Vagrant acts on.
      HARMLESS = "It can stay for Vagrant.".freeze

      attr_reader :resolved, :findings, :root, :references

      def initialize(resolved, root, box_files, annotated)
        @annotated = annotated
        @resolved = resolved
        @findings = resolved.findings
        @root = root
        @box_folders = box_files.map { |file| "#{File.dirname(file)}/".delete_prefix("#{root}/") }
        @references = References.new(resolved.machine_index)
        @with_markers = Values.new { |reference| @references.marker(reference) }
        @without_references = Values.new { |reference| misplaced(reference) }
        @paths = {}
        @kinds = {}
      end

      # Only files with plugins or triggers pay for loading it.
      def start_runtime
        Runtime.begin_export(@resolved, @root) unless @runtime_started
        @runtime_started = true
      end

      # A trigger whose step Ruby runs as `job`. Its handle is made from `kind`.
      def ruby_trigger(events, kind, job, where, type: kind, name: nil)
        handle = Runtime.register(kind, where, job)
        { events: events,
          step: { type: type, name: name, handle: handle, options: { settings: {} }, where: where } }
      end

      def error(what, where, hint) = @findings.error(what, where, hint)

      # The user cannot change a box's own Vagrantfile, so hears nothing of what it sets in vain.
      def notice(what, where, hint = nil, &slow_hint)
        return if @box_folders.any? { |folder| where&.start_with?(folder) }

        @findings.notice(what, where, hint, &slow_hint)
      end

      def report_ignored(what, where, verdict = "has no effect in vprov")
        notice("#{what} #{verdict}", where, HARMLESS)
      end

      # Plain data, from a place where no reference may stand.
      def plain(value, where)
        return value if value.is_a?(String)

        @where = where
        @without_references.plain(value)
      end

      # `config` also shows how the file wrote what a row holds in another form. The block gives that.
      def annotate(row)
        return row unless @annotated

        row.merge(as_written: Values.new { |reference| { reference: reference.__text } }.plain(yield))
      end

      # A row that only `config` gets, for what is disabled or wrong.
      def unused(&as_written) = (annotate({ unused: true }, &as_written) if @annotated)

      def with_references(value) = @with_markers.plain(value)

      # A Record as Settings. `values` replaces its own.
      def settings(record, values = record.values)
        rows = []
        values.each do |name, value|
          where = record.place(name)
          value = plain(value, where)
          rows << [name.to_s, value, where] unless value.nil?
        end
        exported = { where: record.where, values: rows }
        exported[:calls] = record.calls.map { |call| call_row(call) } unless record.calls.empty?
        exported
      end

      def watch(items, where)
        stages, paths = items.partition { |item| item.is_a?(Symbol) || @resolved.stages.include?(item) }
        { paths: paths.map(&:to_s), stages: stages.map { |name| { name: name, where: where } } }
      end

      def report_unknown(config, noun, allowed = [])
        config.__unknown_names.each do |name|
          next if allowed.include?(name)

          where = config.__record.place(name)
          @findings.unknown(noun, name, config.__known_names + allowed, where)
        end
      end

      def absolute(path) = (@paths[path] ||= File.expand_path(path, @root))

      # :folder, :file or :missing
      def kind_of_path(path)
        @kinds[path] ||= look_at(path)
      end

      def add_to_etc_hosts(row, member, items)
        ((row[:spec][:etc_hosts] ||= {})[member] ||= []).concat(items) unless items.empty?
      end

      def report_missing(noun, written, where, remedy = "correct the path")
        path = absolute(written)
        @findings.error("the #{noun} '#{written}' does not exist", where) do
          nearest_file(path, "Create #{path}, or #{remedy}.")
        end
      end

      private

      def look_at(path)
        return :folder if File.directory?(path)

        File.exist?(path) ? :file : :missing
      end

      def nearest_file(path, otherwise)
        folder = File.dirname(path)
        return otherwise unless File.directory?(folder)

        Findings.suggest(File.basename(path), Dir.children(folder), otherwise)
      rescue SystemCallError
        otherwise
      end

      def call_row(call)
        [call.name, plain(call.arguments, call.where), plain(call.keywords, call.where), call.where]
      end

      def misplaced(reference)
        error("#{reference.__text} cannot stand here", @where,
              "A reference can be a value in env:, an item of an args: array, or anywhere in inputs:.")
        reference.__text
      end
    end
  end
end
