module Vagrant
  module Provisioners
    # Finds a guest's files on the workstation, through the machine's synced folders.
    class SharedFolders
      def initialize(entry, root)
        folders = entry.config.vm.__all_folders.select { |folder| folder[:guestpath] && !folder[:disabled] }
        @hosts = folders.to_h do |folder|
          [with_slash(folder[:guestpath]), File.expand_path(Vprov::Values.plain(folder[:hostpath]).to_s, root)]
        end
      end

      # The folder itself, and those that are shared into it.
      def behind(guest_folder)
        path = with_slash(guest_folder)
        [*on_host(path), *@hosts.select { |guest, _| guest.start_with?(path) }.values]
      end

      # Nil if it is in no synced folder.
      def on_host(guest_path)
        path = with_slash(guest_path)
        mount = @hosts.keys.select { |guest| path.start_with?(guest) }.max_by(&:size)
        File.absolute_path(File.join(@hosts[mount], path.delete_prefix(mount))) if mount
      end

      private

      def with_slash(path) = File.join(File.absolute_path(path.to_s, "/"), "")
    end
  end
end
