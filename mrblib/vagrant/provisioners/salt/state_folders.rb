require "vagrant/provisioners/support/shared_folders"
require "vagrant/provisioners/salt/pillar_file"

module Vagrant
  module Provisioners
    module Salt
      # Which folders of the workstation hold the states and pillars that a step applies.
      class StateFolders
        USUAL_ROOTS = { "file_roots" => "/srv/salt", "pillar_roots" => "/srv/pillar" }.freeze
        ROOT_OPTION = /--(file|pillar)-root[= ]\s*["']?([^\s"']+)/

        # One for each export, so that no minion has to search all machines for its master.
        def self.for(context)
          @latest = new(context) unless @latest&.context.equal?(context)
          @latest
        end

        def self.each_unread_data(&block) = @latest&.each_unread_data(&block)

        attr_reader :context

        def initialize(context, roots = USUAL_ROOTS)
          @context = context
          @roots = roots
          @served = {}
          @read = {}
        end

        # Yields what is new or has changed since the last call: the data of all the project's Salt steps, and
        # of its pillar files. One step's output may show what another has applied in an earlier command.
        def each_unread_data
          @unread_configs ||= context.resolved.entries.flat_map { |entry| Config.of(entry) }
          yield @unread_configs.pop.__data(context.root) until @unread_configs.empty?
          each_pillar_file(pillar_folders) do |path, text|
            yield PillarFile.data_in(@read[path] = text) unless @read[path] == text
          end
        end

        def pillars_with_passwords(config, entry)
          found = []
          each_pillar_file(pillars.read_by(config, entry)) do |path, text|
            found << path if Passwords.places_in(PillarFile.data_in(text)).any?
          end
          found
        end

        # One step may configure what another runs, so all of the machine's count.
        def read_by(config, entry)
          own = config.__record[:install_master] ? served_by(entry) : []
          return own unless calls_highstate?(config)

          local = local_settings(config, entry)
          local ? own + folders(entry, local) : masters_of(entry).flat_map { |master| served_by(master) }
        end

        # Those that the step gets its states from.
        def masters_for(config, entry)
          calls_highstate?(config) && !local_settings(config, entry) ? masters_of(entry) : []
        end

        private

        def calls_highstate?(config) = config.__record[:run_highstate] && !config.__runs_from_master?

        # Nil if the highstate asks a master.
        def local_settings(config, entry)
          minion = settings_of(entry, :minion)
          options = Vprov::Values.plain([config.__record[:salt_call_args]]).join(" ")
          given = options.scan(ROOT_OPTION).to_h { |kind, path| ["#{kind}_roots", path] }
          local = config.__record[:masterless] || minion["file_client"].to_s == "local" ||
                  options.include?("--local") || given.any?
          minion.merge(given) if local
        end

        def pillar_folders
          @pillar_folders ||= context.resolved.entries.flat_map do |entry|
            Config.of(entry).select(&:__applies_states?).flat_map { |config| pillars.read_by(config, entry) }
          end.uniq
        end

        def pillars = (@pillars ||= StateFolders.new(context, USUAL_ROOTS.slice("pillar_roots")))

        def each_pillar_file(folders)
          folders.each do |folder|
            Dir.glob(PillarFile::PATTERN, base: folder).each do |name|
              path = File.join(folder, name)
              yield path, File.read(path).scrub if File.file?(path) && File.readable?(path)
            end
          end
        end

        def settings_of(entry, role)
          Config.of(entry).filter_map { |config| config.__daemon_settings(role, context.root) }.last || {}
        end

        def served_by(master) = (@served[master.machine.name] ||= folders(master, settings_of(master, :master)))

        # A root with a wildcard counts from the folder above that.
        def folders(entry, settings)
          shared = SharedFolders.new(entry, context.root)
          @roots.flat_map do |name, usual|
            roots = settings[name] || usual
            paths = [roots.is_a?(Hash) ? roots.values : roots].flatten.grep(String)
            paths.flat_map { |path| shared.behind(path.sub(%r{[^/]*[*?\[].*}m, "")) }
          end
        end

        # Every master, if the file does not tell which.
        def masters_of(entry)
          names = Config.of(entry).flat_map do |config|
            [config.__master(context.root),
             *config.__record.values.values_at(:minion_json_config, :bootstrap_options).grep(Vprov::Reference)]
          end
          names = names.flatten.compact.flat_map { |name| machines_in(name) }
          found = (names.empty? ? ["salt"] : names).filter_map { |name| masters_by_name[name] }
          found.empty? ? masters : found
        end

        def machines_in(master)
          return [master.to_s] unless master.is_a?(Vprov::Reference)

          master.__source.selector&.then { |selector| context.resolved.machine_index.names(selector) } || []
        end

        def masters
          @masters ||= context.resolved.entries.select do |entry|
            Config.of(entry).any? { |config| config.__record[:install_master] }
          end
        end

        def masters_by_name
          @masters_by_name ||= masters.each_with_object({}) do |entry, found|
            vm = entry.config.vm
            addresses = vm.networks.map { |_, options| options[:ip] }
            names = [entry.machine.name, vm.__settings[:hostname], *addresses]
            Vprov::Values.plain(names.compact).each { |name| found[name.to_s] = entry }
          end
        end
      end
    end
  end
end
