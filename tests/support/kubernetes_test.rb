# frozen_string_literal: true

require_relative "project_test"

# Tests beside a real cluster. They run in `scripts/lab --kubernetes`.
class KubernetesTest < ProjectTest
  KINDS = "pods,persistentvolumeclaims,persistentvolumes,services,configmaps"

  def setup
    super
    assert ENV.key?("KUBECTL"), "Run this test through scripts/lab --kubernetes."
  end

  def teardown
    vprov("destroy", "-f", "--no-sync") if project_id
    super
  end

  def block(settings = "", image: "lab/busybox")
    %(config.vm.provider("kubernetes") { |k| k.image = #{image.inspect}; #{settings} })
  end

  def kubectl(*words, **options)
    result = run_program(ENV.fetch("KUBECTL"), *words, **options)
    assert_equal 0, result.status, result.text
    result.out.chomp
  end

  def project_id
    file = File.join(dir, ".vagrant/vprov/id")
    File.read(file).strip if File.exist?(file)
  end

  def object_name(machine) = "vprov-#{project_id}-#{machine}"
  def owned(kinds = KINDS) = JSON.parse(kubectl("get", kinds, "-A", "-l", "vprov.project=#{project_id}", "-o", "json"))["items"]
  def assert_nothing_left = assert_empty(owned.map { "#{_1['kind']} #{_1['metadata']['name']}" })
end
