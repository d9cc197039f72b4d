# frozen_string_literal: true

# The engines' host in `scripts/lab --remote`. See scripts/lib/remote.
module FarHost
  def far(*words)
    result = run_program(ENV.fetch("LAB_FAR") { flunk "Run this test through scripts/lab --remote." }, *words)
    assert_equal 0, result.status, result.text
    result.out.chomp
  end

  # Starts the test sshd with those words for scripts/lib/remote, and afterwards as usual.
  def with_sshd(*words)
    far(*words)
    yield
  ensure
    far("start")
  end
end
