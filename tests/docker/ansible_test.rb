# frozen_string_literal: true

require_relative "../support/sshd_test"

# The workstation's own Ansible.
class AnsibleTest < SshdTest
  def test_one_play_spans_a_stage_of_containers_without_sshd_or_sudo
    write("site.yml", <<~'YAML')
      - hosts: all
        gather_facts: false
        become: true
        tasks:
          - raw: "echo run >>/tmp/runs; [ {{ inventory_hostname }} != b ] || [ -e /tmp/mended ]"
          - copy:
              dest: /tmp/seen
              content: "{{ ansible_play_hosts_all | join(',') }} {{ group_names | join }} {{ given }}"
            become_user: "{{ owner | default('root') }}"
    YAML
    docker_vagrantfile("", <<~'RUBY', image: "lab/debian")
      %w[a b c].each { |name| config.vm.define name }
      config.vm.provision "shell", inline: "rm /usr/bin/sudo"
      config.stage :make, on: "a" do
        config.vm.provision "shell", inline: 'printf "{{ 6 * 7 }}" >$VPROV_OUT/t'
      end
      config.stage :play do
        config.vm.provision "ansible", playbook: "site.yml", extra_vars: { given: config.output(:make, "t") },
                            groups: { web: %w[a b], db: %w[c], "db:vars" => { owner: "vagrant" } }
      end
    RUBY
    assert_refused vprov("up"), "the provisioner 'ansible' failed on b"
    report = "cat /tmp/seen; stat -c ' %U' /tmp/seen"
    assert_equal "a,b,c web {{ 6 * 7 }} root", inside(report, "a")
    assert_equal "a,b,c db {{ 6 * 7 }} vagrant", inside(report, "c")

    inside("touch /tmp/mended", "b")
    vprov!("up")
    assert_equal %w[1 2 1], %w[a b c].map { inside("wc -l </tmp/runs", _1) }
    inventory = ".vagrant/provisioners/ansible/inventory"
    by_hand = run_program("ansible", "-i", inventory, "db", "-m", "raw", "-a", "cat /tmp/seen")
    assert_includes by_hand.out, "a,b,c db"
  end

  def test_machines_with_sshd_are_reached_through_it
    write("site.yml", <<~'YAML')
      - hosts: web
        gather_facts: false
        tasks:
          - raw: 'echo "$SUDO_USER {{ ansible_play_hosts | join }}" >/seen'
    YAML
    sshd_vagrantfile(<<~RUBY)
      %w[a b].each { |name| config.vm.define name }
      config.stage :play do
        config.vm.provision "ansible", playbook: "site.yml", become: true, groups: { web: "a b" }
      end
    RUBY
    vprov!("up")
    assert_equal ["vagrant ab"] * 2, %w[a b].map { inside("cat /seen", _1) }
  end

  def test_the_users_own_inventory_reaches_a_container
    write("site.yml", "- { hosts: mine, gather_facts: false, tasks: [raw: 'echo {{ word }} >/seen'] }\n")
    write("hosts.ini", "[mine]\ndefault word=hello\n")
    docker_vagrantfile("", 'config.vm.provision "ansible", playbook: "site.yml", inventory_path: "hosts.ini"')
    vprov!("up")
    assert_equal "hello", inside("cat /seen")
  end
end
