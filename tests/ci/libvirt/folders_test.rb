# frozen_string_literal: true

require_relative "../../support/libvirt_test"

# The rarer ways of folders, snapshots and boxes. Each costs several boots.
class RareFoldersTest < LibvirtTest
  def test_a_virtualbox_file_with_another_owner_restarts_once_and_resumes
    write("site/index", "old")
    # There, so that the project itself has no block for libvirt.
    settings = write("#{ENV.fetch('VAGRANT_HOME')}/Vagrantfile", %(Vagrant.configure("2") { |config| #{EMULATION} }))
    vagrantfile <<~RUBY
      config.vm.box = "lab/debian"
      config.vm.provider("virtualbox") { |vb| vb.memory = 400 }
      config.vm.synced_folder "site", "/srv/my site", owner: "www-data", group: "www-data"
    RUBY
    assert_equal 1, vprov!("up").text.scan("restarting once").size
    refute_match "warning", vprov!("snapshot", "push").text
    assert_match "resuming", vprov!("snapshot", "pop").text
    assert_equal "www-data:www-data\nvagrant:vagrant\n",
                 on("echo new | sudo -u www-data tee '/srv/my site/index' >/dev/null; stat -c %U:%G /srv/my* /vagrant")
    assert_equal "new\n", File.read("#{dir}/site/index")
  ensure
    FileUtils.rm_f(settings)
  end

  def test_a_host_without_virtiofsd_copies_and_its_box_boots_under_vagrant
    vagrantfile <<~RUBY
      #{EMULATION}
      config.vm.box = "lab/debian"
      config.vm.provision "shell", inline: "echo old | tee /vagrant/note /built; until [ -e /vagrant/reply ]; do sleep 1; done"
    RUBY
    replying = Thread.new do
      eventually("the running step's file", tries: 4000) { File.exist?("#{dir}/note") }
      write("reply", "")
    end
    assert_match "this host has no virtiofsd", without_virtiofsd("up")
    replying.join
    without_virtiofsd("snapshot", "push")
    on("echo new >/vagrant/note; rm /vagrant/reply; sudo find /var -name note -delete")
    assert_match "resuming", without_virtiofsd("snapshot", "pop")
    assert_equal "Vagrantfile\nnote\nnew\n", on("cd /vagrant; LC_ALL=C ls; cat note")

    host_key = on("cat /etc/ssh/ssh_host_ed25519_key.pub")
    vprov!("package", "--output", "../made.box")
    vprov!("destroy", "-f")
    said = under_vagrant("cat /built /etc/ssh/ssh_host_ed25519_key.pub; ls /.vprov /var/lib/vprov/folders /vagrant/*; true")
    assert_match(/\Aold\nssh-ed25519 \S+ \S+\n\z/, said)
    refute_includes said, host_key.split[1]
  end

  private

  def on(script) = vprov!("ssh", "-c", script).out

  def without_virtiofsd(*words)
    without_folders(["/usr/share/qemu/vhost-user"], VPROV, *words).tap { assert_equal 0, _1.status, _1.text }.text
  end

  def under_vagrant(script)
    vagrantfile %(#{EMULATION}; config.vm.box = "made"; config.vm.box_url = "#{@scratch}/made.box"
                  config.vm.synced_folder ".", "/vagrant", disabled: true)
    started = run_program("vagrant", "up")
    assert_equal 0, started.status, started.text
    run_program("vagrant", "ssh", "--no-tty", "-c", script).out
  ensure
    run_program("vagrant", "destroy", "-f")
  end
end
