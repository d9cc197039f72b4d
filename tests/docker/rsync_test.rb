# frozen_string_literal: true

require_relative "../support/sshd_test"

class RsyncTest < SshdTest
  def rsync_vagrantfile(options = "", body = "", to: "/srv/app", **settings)
    sshd_vagrantfile("config.vm.synced_folder 'src', #{to.inspect}, type: 'rsync', #{options} create: true\n#{body}",
                     **settings)
  end

  def files_in(folder = "/srv/app") = inside("cd \"#{folder}\" && find . -type f -printf '%P\\n' | sort").split("\n")

  def test_a_folder_is_copied_with_todays_options
    env["XDG_STATE_HOME"] += "/it's 100% é"
    to = "/srv/it's é"
    %w[kept gone build/out .vagrant/id].each { |name| write("src/#{name}", name) }
    rsync_vagrantfile("rsync__exclude: 'build/',", to: to)
    vprov!("up")
    assert_equal %w[gone kept], files_in(to)
    assert_equal "vagrant:vagrant", inside("stat -c %U:%G \"#{to}/kept\"")

    File.delete("#{dir}/src/gone")
    rsync_vagrantfile(%q(owner: "daemon", group: "adm", rsync__args: ["-a", "--del", "--rsync-path='sudo rsync'"],), to: to)
    vprov!("rsync")
    assert_equal %w[build/out kept], files_in(to)
    assert_equal "daemon:adm", inside("stat -c %U:%G \"#{to}/kept\"")

    File.rename("#{dir}/.vagrant", moved = "#{dir}/src/lab")
    vprov!("rsync", env: { "VAGRANT_DOTFILE_PATH" => moved })
    File.rename(moved, "#{dir}/.vagrant")
    assert_equal %w[action_provision id], files_in("#{to}/lab/machines/default/docker")
  end

  def test_sync_copies_what_a_changed_step_watches_and_no_more
    %w[conf/deep/a single other].each { |name| write("src/#{name}", "old") }
    rsync_vagrantfile("", <<~RUBY)
      config.vm.provision "shell", inline: "cd /srv/app; echo own | tee other >conf/made"
      config.vm.provision "shell", inline: "cd /srv/app; cat conf/deep/a single other conf/made >/seen", watch: %w[src/conf/**/* src/single]
    RUBY
    vprov!("up")
    %w[conf/deep/a single other].each { |name| write("src/#{name}", "newer ") }
    vprov!("sync", "--yes")
    assert_equal "newer newer own\nown", inside("cat /seen")
  end

  def test_deleting_spares_the_keys_and_other_synced_folders
    write("src/app", "")
    precious = write("data/precious", "")
    rsync_vagrantfile("", "config.vm.synced_folder 'data', '/home/vagrant/[data]'", to: "/home/vagrant")
    vprov!("up")

    assert_equal [".ssh/authorized_keys", "[data]/precious", "app"], files_in("/home/vagrant")
    assert_equal Process.uid, File.stat(precious).uid
  end

  def test_deleting_and_owners_spare_what_is_mounted_inside_or_around
    write("src/app", "")
    precious = [write("bound/precious", ""), write("www/precious", "")]
    rsync_vagrantfile("", <<~RUBY, prepare: "touch '/srv/app/a disk/own'")
      config.vm.provider("docker") { |d| d.create_args = ["--tmpfs", "/srv/app/a disk", "-v", "#{dir}/bound:/srv/app/bound"] }
      config.vm.synced_folder "src", "/vagrant/www", type: "rsync"
    RUBY
    vprov!("up")

    assert_equal ["a disk/own", "app", "bound/precious"], files_in
    assert_equal %w[app precious], files_in("/vagrant/www")
    assert_equal [Process.uid], (precious + ["#{dir}/www"]).map { File.stat(_1).uid }.uniq
  end

  def test_the_state_folder_is_never_copied
    env["XDG_STATE_HOME"] = "#{dir}/src/state"
    write("src/state/other", "")
    rsync_vagrantfile("rsync__verbose: true,")
    assert_match(%r{ state/other$}, vprov!("up").text)
    assert_equal ["state/other"], files_in

    sshd_vagrantfile("config.vm.synced_folder 'src/state/vprov', '/state', type: 'rsync'")
    assert_refused vprov("validate"), "Vagrantfile:6", "cannot be shared"
  end

  def test_rsync_auto_follows_new_folders_with_inotify_and_by_polling
    rsync_vagrantfile
    vprov!("up")

    %w[--no-poll --poll].each do |flag|
      Open3.popen2e(env, VPROV, "rsync-auto", flag, chdir: dir) do |_input, output, watcher|
        assert(output.each_line.any? { |line| line.include?("watching") })
        %w[first second].each do |name|
          write("src/new#{flag}/deep/#{name}", "")
          eventually(name) { files_in.include?("new#{flag}/deep/#{name}") }
        end
        Process.kill("INT", watcher.pid)
        assert_equal 130, watcher.value.exitstatus
      end
    end
  end

  def test_what_is_missing_is_named
    rsync_vagrantfile("rsync__exclud: 'x',")
    assert_refused vprov("validate"), "Vagrantfile:6", "Did you mean 'exclude'?"

    rsync_vagrantfile("mount_options: ['ro'],")
    assert_match(/Vagrantfile:6.*'mount_options' has no effect/, vprov!("up").text)
    FileUtils.mkdir_p("#{dir}/bin")
    File.symlink("/usr/bin/ssh", "#{dir}/bin/ssh")
    assert_refused vprov("rsync", env: { "PATH" => "#{dir}/bin" }), "cannot find the program 'rsync'"

    rsync_vagrantfile("owner: 'nobody-here',")
    assert_refused vprov("rsync"), "Vagrantfile:6", "nobody-here"

    inside("rm /usr/bin/rsync")
    assert_refused vprov("rsync"), "has no rsync", "Install the package"
  end
end
