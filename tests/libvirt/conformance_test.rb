# frozen_string_literal: true

require_relative "../support/conformance"
require_relative "../support/remote_libvirt_test"

# It also runs in `scripts/lab --libvirt --remote`.
class LibvirtConformanceTest < (ENV["LAB_FAR"] ? RemoteLibvirtTest : LibvirtTest)
  include Conformance

  def provider_name = "libvirt"
  def provider_lines = "#{EMULATION}; config.vm.box = 'lab/debian'; config.vm.boot_timeout = 900"
  def stopped_word = "shutoff"
end
