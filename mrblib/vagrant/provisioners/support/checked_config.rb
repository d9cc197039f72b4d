require "vagrant/provisioners/support/passwords"
require "vagrant/provisioners/support/shared_folders"

module Vagrant
  module Provisioners
    # The base of the built-in provisioners' settings. A subclass's `check` says what is wrong, line by line.
    class CheckedConfig < Config::Section
      # A message from `validate` that knows its line. `kind` is :error or :notice.
      Finding = Struct.new(:kind, :what, :where, :hint) do
        def to_s = what
      end

      def validate(machine)
        @__findings = []
        __check_references
        __check(machine.env.root_path.to_s) if @__findings.empty?
        { __title => @__findings }
      end

      private

      def __manual = "provisioners"
      def __fault(name, what, hint) = @__findings << Finding.new(:error, what, __record.place(name), hint)
      def __notice(name, what, hint) = @__findings << Finding.new(:notice, what, __record.place(name), hint)

      # The settings in which a reference may stand. Any other ends up on a command line.
      def __open_to_references = []

      # Those that take an address all the same, since that is no secret.
      def __open_to_addresses = []

      def __check_references
        open = __open_to_references
        hint = open.empty? ? "Use a shell step and its env:." : "Pass it through #{open.join(" or ")}."
        __settings.values.except(*open).each do |name, value|
          what = "a reference in #{name} would show in the list of processes"
          Vprov::Values.new do |reference|
            address = %i[address addresses].include?(reference.__source.kind)
            __fault(name, what, hint) unless address && __open_to_addresses.include?(name)
          end.plain(value)
        end
      end

      def __expect(name, *classes)
        value = __record[name]
        return true if !value || [*classes, Vprov::Reference].any? { |kind| value.is_a?(kind) }

        __fault(name, "#{name} must be #{classes.join(" or ")}, not #{Vprov::Findings.quote(value)}",
                "See docs/#{__manual}.md.")
        false
      end

      # A host step or a trigger may yet make it, as they often do with keys.
      def __check_file(name, path)
        return if File.file?(path) || Vprov::Export::PluginCheck.acts_on_host?(Vprov::Runtime.entries.values)

        __fault(name, "the #{name} #{path} #{File.exist?(path) ? "is not a file" : "does not exist"}",
                "Create it, or correct the path.")
      end

      # Those of `paths` that exist, as patterns for `watch:`.
      def __patterns(paths, root)
        found = paths.map { |path| File.expand_path(path.to_s, root) }.select { |path| File.exist?(path) }
        __escaped(found.flat_map { |path| path == root ? __project_files(root) : path }, root)
      end

      # The same for what the machine's synced folders show at those of `guest_paths` that are absolute.
      def __patterns_behind(guest_paths, entry, root)
        paths = guest_paths.grep(%r{\A/})
        return [] if paths.empty?

        shared = SharedFolders.new(entry, root)
        __patterns(paths.flat_map { |path| shared.behind(path) }, root)
      end

      def __project_files(root)
        Dir.children(root).grep_v(/\A\.|\AVagrantfile\z/).sort.map { |name| File.join(root, name) }
      end

      # All of `paths`, as such patterns.
      def __escaped(paths, root)
        paths.map { |path| File.expand_path(path.to_s, root).delete_prefix("#{root}/") }.uniq
             .map { |path| path.gsub(/[*?\[\]{}\\]/) { |special| "\\#{special}" } }
      end
    end
  end
end
