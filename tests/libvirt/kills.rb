# frozen_string_literal: true

require_relative "../support/kills"
require_relative "../support/libvirt_test"

# Too slow for every change, so its name keeps it out of scripts/test.
class KillTest < LibvirtTest
  include Kills

  def settings = %(config.vm.box = "lab/debian"; config.vm.boot_timeout = 900; #{EMULATION})
  def shared_folder = "/vagrant"
  def machines = %w[a]
  def pace = 2
  def sample = 10
  def gives_up? = false
end
