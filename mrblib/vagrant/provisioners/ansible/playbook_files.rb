module Vagrant
  module Provisioners
    module Ansible
      # What a playbook may read, as far as its text and Ansible's usual layout tell.
      class PlaybookFiles
        VARIABLES = %w[group_vars host_vars].freeze
        FOLDERS = (VARIABLES + %w[vars tasks handlers templates files library module_utils action_plugins
                                  filter_plugins lookup_plugins]).freeze
        # `dest` is matched only to be passed over: a file that the playbook writes must not make it changed.
        MENTION = Regexp.union(/\bdest[:=]\s*\S+/, /\b(?:src|script)[:=]\s*["']?([^\s"',}]+)/,
                               /([^\s"'=:,\[}]+\.(?:ya?ml|j2))\b/)

        def self.variables_beside(inventory)
          inventory ? VARIABLES.map { |name| File.join(File.dirname(inventory), name) } : []
        end

        def initialize(playbook)
          @found = []
          follow(playbook)
        end

        def to_a
          homes = @found.grep(/\.ya?ml\z/).map { |file| File.dirname(file) }.uniq
          @found + homes.flat_map { |home| FOLDERS.map { |name| File.join(home, name) } + own_roles(home) }
        end

        private

        def follow(file)
          return if @found.include?(file) || !File.file?(file)

          @found << file
          return unless file.match?(/\.ya?ml\z/) && File.readable?(file)

          mentions(File.read(file).scrub).each { |name| follow(File.absolute_path(name, File.dirname(file))) }
        end

        # An absolute path is a guest's.
        def mentions(text)
          text.gsub(/\{\{\s*playbook_dir\s*\}\}/, ".").scan(MENTION).flatten.compact.uniq.grep_v(%r{\A/|\0})
        end

        # Those that Galaxy has installed follow from the role file.
        def own_roles(home)
          folder = File.join(home, "roles")
          return [] unless File.directory?(folder)

          Dir.children(folder).sort.map { |name| File.join(folder, name) }
             .reject { |role| File.exist?("#{role}/meta/.galaxy_install_info") }
        end
      end
    end
  end
end
