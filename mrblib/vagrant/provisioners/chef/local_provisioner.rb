require "vagrant/provisioners/chef/run_provisioner"

module Vagrant
  module Provisioners
    module Chef
      # Uploads the folders to where Vagrant would mount them, and brings back the node that Chef saves.
      class LocalProvisioner < RunProvisioner
        def provision
          hide_passwords(config.__data(root).values)
          hide_passwords(config.__shared_data(entry, root).values) if entry
          super
          fetch_node unless machine.scratch?
        end

        private

        def folders(kind)
          config.__folders(kind, root).select { |folder| !folder.on_host? || File.directory?(folder.path) }
        end

        def guest_path(kind, source)
          source.on_host? ? in_folder("#{Digest::MD5.hexdigest(source.path)}/#{kind}") : source.path
        end

        def guest_paths(kind) = folders(kind).map { |source| guest_path(kind, source) }

        def directives
          single = { role_path: :roles, data_bag_path: :data_bags, environment_path: :environments }
          paths = single.transform_values { |kind| guest_paths(kind) }
                        .transform_values { |all| all.size == 1 ? all.first : all }
          paths[:node_path] = guest_paths(:nodes)
          super.merge({ cookbook_path: guest_paths(:cookbooks) }, paths.reject { |_, value| value.empty? })
        end

        def write_files
          super
          LocalConfig::KINDS.each do |kind|
            folders(kind).select(&:on_host?).each do |source|
              members = config.__members(kind, source.path, root)
              next if members.empty?

              from = kind == :nodes ? copy_nodes(source.path) : source.path
              upload_folder(from, guest_path(kind, source), members: members, setting: "provisioning_path")
            end
          end
        end

        # Other machines' runs write to the folder, which would upset tar, but not while Ruby is busy here.
        def copy_nodes(nodes)
          files = Dir.children(nodes).map { |name| File.join(nodes, name) }
                     .select { |path| File.lstat(path).file? }
          File.join(task.private_folder, SecureRandom.hex(8)).tap do |copy|
            Dir.mkdir(copy)
            FileUtils.cp(files, copy) unless machine.scratch? # They are not in a cached stage's key.
          end
        end

        # There the next run finds the node's own attributes, and other machines' searches find the node.
        def fetch_node
          name = "#{node_name}.json"
          return if name.include?("/")

          folders(:nodes).select(&:on_host?).each do |source|
            saved = answer_to("cat #{quote(File.join(guest_path(:nodes, source), name))}", sudo: true) or next
            store_node(File.join(source.path, name), saved)
          end
        end

        # By way of a draft, since a guest that shares the folder may have put a link there.
        def store_node(path, json)
          return if File.file?(path) && File.read(path).chomp == json

          draft = File.join(File.dirname(path), ".vprov-#{SecureRandom.hex(8)}")
          File.write(draft, "#{json}\n", perm: 0o600)
          File.rename(draft, path)
        end
      end

      class SoloProvisioner < LocalProvisioner
        private

        def role = "solo"
        def mode = config.legacy_mode ? ["--legacy-mode"] : []
        def directives = super.merge({ recipe_url: text(:recipe_url) }.compact)
      end

      class ZeroProvisioner < LocalProvisioner
        private

        def role = "client"
        def mode = ["--local-mode"]

        def directives
          { enable_reporting: false, "chef_zero.enabled": true, local_mode: true }.merge(super)
            .reject { |name, value| value.nil? && RunConfig::PROXIES.include?(name) }
        end
      end
    end
  end
end
