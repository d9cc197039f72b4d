module Vagrant
  module Provisioners
    module Ansible
      # The copy at Vagrant's path, for people and their scripts. Guests can write there, so no run reads it,
      # and each folder is held open on the way down, so that none can turn into a link meanwhile.
      module PublishedInventory
        FOLDERS = %w[provisioners ansible inventory].freeze
        NAME = "vagrant_ansible_inventory".freeze

        class << self
          # Returns the other files that are there.
          def write(folder, text, below = FOLDERS)
            File.open(folder, File::RDONLY | File::NOFOLLOW | File::NONBLOCK) do |opened|
              held = "/proc/self/fd/#{opened.fileno}"
              next replace(held, text) if below.empty?

              inner = File.join(held, below.first)
              Dir.mkdir(inner) unless File.symlink?(inner) || File.exist?(inner)
              write(inner, text, below.drop(1))
            end
          end

          private

          # Ansible passes over names that start with a dot.
          def replace(folder, text)
            draft = File.join(folder, ".#{SecureRandom.hex(8)}")
            File.open(draft, "wx") { |file| file.write(text) }
            File.rename(draft, File.join(folder, NAME))
            Dir.children(folder).grep_v(/\A\./) - [NAME]
          ensure
            File.delete(draft) if File.exist?(draft)
          end
        end
      end
    end
  end
end
