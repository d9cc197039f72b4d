require "vagrant/provisioners/support/checked_config"

module Vagrant
  module Provisioners
    module Containers
      # Each call is kept as a setting, so that it counts for `sync`.
      class Config < CheckedConfig
        CALLS = %i[build_image post_install_provision pull_images run].freeze
        RUN_OPTIONS = %i[args auto_assign_name cidfile cmd daemonize image name restart].freeze
        # What post_install_provision needs: one of each list.
        NEEDED = { shell: [%i[inline path reboot reset]], file: [%i[source], %i[destination]] }.freeze

        settings %i[post_install]
        collections images: [], build_images: [], containers: {}

        # The config object for a provisioner of any type.
        def self.for_type(type) = Plugin.registry.find(:provisioner_config, type.to_sym)&.new

        def pull_images(*names)
          self.images = Array(images) | names.flatten.map(&:to_s)
        end

        def build_image(path, options = {})
          self.build_images += [__known_options("build_image", options, %i[args]).merge(path: path)]
        end

        def run(name, options = {})
          self.containers = containers.merge(name.to_s => __known_options("run", options, RUN_OPTIONS))
        end

        def post_install_provision(name, options = {})
          type = (options[:type] || name).to_sym
          inner = Config.for_type(type) unless %i[docker host wait].include?(type)
          unless inner
            raise Vprov::Error.new("post_install_provision cannot run '#{type}'",
                                   hint: "Make it a step of its own.")
          end

          inner.set_options(options.except(:type))
          yield inner if block_given?
          unknown = inner.__unknown_names
          unknown.each { |option| __ignore("post_install_provision", option, inner.__known_names) }
          self.post_install = { type: type, settings: inner.__settings.values.except(*unknown).compact }
        end

        def __absorb(other)
          earlier = __record[:containers]
          __combining(other, %i[images build_images]) { super(other) }
          return unless earlier

          __record.values[:containers] = earlier.merge(__record[:containers]) { |_, old, new| old.merge(new) }
        end

        def __known_names = super + CALLS

        def __watched_paths(root)
          scripts = __record[:post_install]&.fetch(:settings)&.values_at(:path, :source).to_a
          __patterns(scripts.compact.map { |path| __text(path) }, root)
        end

        def __watched_on(entry, context)
          folders = Array(__record[:build_images]).map { |build| __text(build[:path]) }
          __patterns_behind(folders, entry, context.root)
        end

        private

        def __title = "docker"
        def __text(value) = Vprov::Values.plain(value).to_s

        def __check(_root)
          __expect(:images, Array, Set)
          inner = post_install or return
          needed = NEEDED.fetch(inner[:type], [])
          needed.select { |names| (names & inner[:settings].keys).empty? }.each do |names|
            __fault(:post_install, "post_install_provision has no #{names.first}:", "Add it.")
          end
        end

        def __known_options(call, options, known)
          options = options.transform_keys(&:to_sym)
          (options.keys - known).each { |name| __ignore(call, name, known) }
          options.slice(*known)
        end

        def __ignore(call, name, known)
          hint = Vprov::Findings.suggest(name, known, "Its options are: #{known.join(", ")}.")
          Vprov.evaluation.findings.notice("docker: #{call} has no option '#{name}', so it has no effect",
                                           Vprov.location, hint)
        end
      end
    end
  end
end
