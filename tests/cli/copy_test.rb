# frozen_string_literal: true

require_relative "../support/fake_test"

# `download` and `scp`. The conformance suite has them on each engine.
class CopyTest < FakeTest
  def setup
    super
    vagrantfile 'config.vm.define "web", primary: true; config.vm.define "db"'
    vprov!("up")
    on "mkdir -p tree/empty tree/sub; echo one >'tree/sub/a b'; echo two >'tree/*.log'; echo three >tree/c.log; " \
       "ln -s c.log tree/link; chmod 4755 tree/c.log"
  end

  def test_download_follows_the_rules_of_cp
    2.times { vprov!("download", "tree", "copy") }
    assert_equal ["*.log", "c.log", "empty", "link", "sub", "sub/a b"], files("copy/tree")
    assert_equal [0o100755, 0o100755], %w[c.log link].map { File.lstat("#{dir}/copy/#{_1}").mode }
    vprov!("download", "~/tree/sub/a b", "web")
    vprov!("download", "tree/sub/.", "contents")
    vprov!("download", "tree/c.log", "new/folder/", "web")
    assert_equal %W[one\n one\n three\n], ["a b", "contents/a b", "new/folder/c.log"].map { File.read("#{dir}/#{_1}") }
  end

  def test_scp_goes_both_ways
    write("a:b", "sent")
    vprov!("scp", "./a:b", "db:renamed")
    vprov!("scp", "./a:b", ":")
    assert_equal %w[sent sent], [guest_file("db", "renamed"), guest_file("web", "a:b")].map { File.read(_1) }
    vprov!("scp", ":tree/?.log", "matched/")
    vprov!("scp", "web:tree/*.log", "literal")
    assert_equal [["*.log", "c.log"], "two\n"], [files("matched"), File.read("#{dir}/literal")]
    assert_refused vprov("scp", ":tree/?.log", "one"), "must be a folder"
    assert_refused vprov("scp", "web:a", "db:b"), "only one"
    assert_refused vprov("scp", "db:tree", "."), "cannot download tree", "no such file"
    File.mkfifo(guest_file("web", "pipe"))
    assert_refused vprov("scp", "web:pipe", "."), "neither a file nor a folder"
    assert_refused vprov("scp", "wbe:tree", "."), "wbe"
  end

  def test_download_keeps_what_the_destination_is
    File.chmod(0o600, write("private", "old"))
    File.symlink("private", "#{dir}/link")
    File.mkfifo("#{dir}/pipe")
    vprov!("download", "tree/c.log", "link")
    assert_equal ["three\n", 0o100600], [File.read("#{dir}/private"), File.stat("#{dir}/private").mode]
    assert_refused vprov("download", "tree/c.log", "pipe"), "in the way of pipe"
    assert_equal %w[link fifo], %w[link pipe].map { File.ftype("#{dir}/#{_1}") }
  end

  def test_a_file_that_shrinks_fails_the_download
    stat = write("../bin/stat", %[#!/bin/sh\n/usr/bin/stat "$@" && case $* in *0x*/c.log) : >tree/c.log ;; esac\n])
    File.chmod(0o755, stat)
    bin = File.dirname(stat)
    FileUtils.ln_s(Dir["/usr/bin/*"].reject { %w[stat tar].include?(File.basename(_1)) }, bin)
    assert_refused vprov("download", "tree", "copy", env: { "PATH" => bin }), "tree/c.log", "has shrunk"
    refute_path_exists "#{dir}/copy"
  end

  def test_a_backslash_is_part_of_a_name
    on "echo four >'C:\\temp'"
    vprov!("scp", ":C*", ".")
    assert_equal "four\n", File.read("#{dir}/C:\\temp")
  end

  def test_nothing_arrives_through_a_link_or_unasked
    FileUtils.mkdir_p(["#{dir}/copy/tree", "#{dir}/outside"])
    File.symlink("#{dir}/outside", "#{dir}/copy/tree/sub")
    assert_refused vprov("download", "tree", "copy"), "in the way of tree/sub"
    assert_empty files("outside")

    tar = write("../bin/tar", "#!/bin/sh\nexec /bin/tar -cPf - --transform 's,.*sub/a b,./tree/../../out,' ./tree ./power\n")
    File.chmod(0o755, tar)
    vprov!("download", "tree", "outside", env: { "PATH" => "#{File.dirname(tar)}:#{ENV.fetch('PATH')}" })
    assert_equal ["tree", "tree/*.log", "tree/c.log", "tree/empty", "tree/sub"], files("outside")
    refute_path_exists "#{dir}/out"
  end

  private

  def on(script) = vprov!("ssh", "-c", script)
  def files(folder) = Dir.glob("**/*", base: "#{dir}/#{folder}").sort
end
