#include "sdk/folders/copied_folders.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <random>

#include "base/inherited.h"
#include "base/text.h"
#include "sdk/folders/archived_folders.h"
#include "sdk/folders/copy/copy_record.h"

namespace vprov {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string shell_in(const fs::path& folder, const std::string& script) {
  const auto result = capture({{"sh", "-ec", script}, {{"LC_ALL", "C"}}, folder});
  EXPECT_EQ(result.status, 0) << script << "\n" << result.err;
  return result.out;
}

// Each name with its kind, and its content or target.
std::string tree_of(const fs::path& folder) {
  std::map<std::string, std::string> found;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    found[entry.path().lexically_relative(folder)] =
        entry.is_symlink()     ? "->" + fs::read_symlink(entry).string()
        : entry.is_directory() ? "/"
                               : "=" + std::string(trim(read_file(entry)));
  }
  std::vector<std::string> words;
  words.reserve(found.size());
  for (const auto& [name, what] : found) words.push_back(name + what);
  return join(words, " ");
}

// A machine whose guest is a shell on the host.
struct CopyingMachine : Guest, Task {
  CopyingMachine(const fs::path& top, const std::string& name)
      : instance{.spec = {.name = name}, .folder = top / name / "state"},
        folder{"/vagrant", top / "host", top / name / "copy", fmt::format("{}:{}", ::getuid(), ::getgid())} {}

  int execute(const std::string& script, As /*who*/, const Streams& streams) override {
    if (--calls_left == 0) throw Error("lost the connection");
    auto words = shell;
    // Writing this host's disks out would only take time.
    words.insert(words.end(), {"-c", "sync() { :; }\n" + prelude + script});
    return run_program({words}, streams);
  }
  int attach(const std::optional<std::string>& /*command*/, Terminal /*terminal*/,
             const std::vector<std::string>& /*extra*/) override {
    return 1;
  }
  void say(std::string_view /*line*/) override {}
  void warn(std::string_view line) override { warnings.emplace_back(line); }
  void progress(std::string_view /*label*/, std::uint64_t /*done*/, std::uint64_t /*total*/) override {}
  std::stop_token stop() const override { return {}; }

  void start() { set_copied_folders(*this, instance, {folder}, *this); }
  void sync(SyncWhen when = SyncWhen::always) { sync_copied_folders(*this, instance, when, *this); }
  void fetch() { fetch_copied_folders(*this, instance, *this); }
  void run(const std::string& script) const { shell_in(folder.copy, script); }

  Instance instance;
  CopiedFolder folder;
  std::vector<std::string> shell{"sh"};
  std::string prelude;
  int calls_left = 0;
  std::vector<std::string> warnings;
};

struct CopiedFolders : testing::Test {
  CopiedFolders() {
    fs::create_directory(host);
    on_host("mkdir d; echo 1 >a; echo 2 >d/b");
  }

  void on_host(const std::string& script) const { shell_in(host, script); }
  void expect_both(const std::string& tree) {
    web.sync();
    EXPECT_EQ(tree_of(host), tree);
    EXPECT_EQ(tree_of(web.folder.copy), tree);
  }

  void leave_only_basics(const std::string& more = "") {
    shell_in(top.path(),
             "mkdir bin; ln -s " + more +
                 " $(which sh cat chmod chown date head ln mkdir mv readlink rm rmdir stat touch) bin");
    web.prelude = "PATH=" + shell_quote((top.path() / "bin").string()) + "\n";
  }

  void expect_changes_to_travel() {
    on_host(R"sh(ln -s d/b link; echo 3 >"$(printf 'é \377\n-x')"; chmod +x a)sh");
    web.start();
    expect_both("a=1 d/ d/b=2 link->d/b é \377\n-x=3");
    web.run(
        "test -x a; mv é* 'd/it'\\''s'; mkdir -p e/f; ln d/b e/hard; ln -sfn /etc link; echo 4 >a; mkfifo "
        "pipe");
    web.sync();
    web.run("rm pipe");
    expect_both("a=4 d/ d/b=2 d/it's=3 e/ e/f/ e/hard=2 link->/etc");
    on_host("rm -r a e; mkdir a; echo 5 >e");
    web.run("rm -r d link; echo 6 >d");
    expect_both("a/ d=6 e=5");
    EXPECT_THAT(web.warnings, IsEmpty());
  }

  TemporaryFolder top;
  fs::path host = top.path() / "host";
  CopyingMachine web{top.path(), "web"};
};

TEST_F(CopiedFolders, CarryChangesBothWays) {
  expect_changes_to_travel();
}

TEST_F(CopiedFolders, NeedNoFindXargsOrTar) {
  leave_only_basics();
  expect_changes_to_travel();
}

TEST_F(CopiedFolders, TakeAnyNameInDashAndBashWithoutFind) {
  leave_only_basics();
  for (const auto& shell : {std::vector<std::string>{"dash"}, {"bash", "--posix"}}) {
    SCOPED_TRACE(shell.front());
    web.shell = shell;
    web.start();
    web.run(
        R"sh(for name in .a ..b ... -n ' ' '*' '.[!.]*' '$(x)`x`"' "'" 'a\nb\' "$(printf 'é\1\177\201\210\nx')"; do
                   mkdir -- "$name" && echo 1 >"./$name/$name" && ln -s nowhere "./$name/link*"
                 done; ln -s . loop; mkdir empty)sh");
    const auto tree = tree_of(web.folder.copy);
    expect_both(tree);
    on_host("rm -r ./*/link* .[!.]*");
    expect_both(tree_of(host));
    web.run("rm -r ./* ..?*");
    expect_both("");
  }
}

TEST_F(CopiedFolders, CarryMoreNamesThanOneCommandTakes) {
  leave_only_basics("/bin/tar");
  web.start();
  web.run("for n in $(seq 600); do echo $n >d/$(printf %0200d $n); done");
  expect_both(tree_of(web.folder.copy));
  on_host("rm -r d");
  expect_both("a=1");
}

TEST_F(CopiedFolders, KeepWhatTheHostHasChangedAndLoseNothing) {
  web.start();
  on_host("echo host >a; echo host >d/b; echo host >new; echo same >both; echo host >way");
  web.run("echo guest >a; rm -r d; echo guest >new; echo same >both; mkdir way; echo guest >way/c");
  expect_both(
      "a=host a.from-web=guest both=same d/ d/b=host new=host new.from-web=guest way=host way.from-web/ "
      "way.from-web/c=guest");
  EXPECT_THAT(web.warnings.front(), HasSubstr("/vagrant/a has changed both here and on the host"));

  on_host("rm -r a.* new* way* both d");
  web.run("echo edited >d/b");
  expect_both("a=host d/ d/b=edited");
}

TEST_F(CopiedFolders, GiveTheHostNothingThatIsNotTheUsers) {
  on_host("mkdir ../outside; ln -s ../outside out; mkdir -p .vagrant/vprov; echo id >.vagrant/vprov/id");
  web.start();
  web.run("chmod 6555 a; mkdir -m 1500 closed; echo x >.vagrant/vprov/id; rm out; mkdir out; echo x >out/x");
  on_host("ln -sfn ../outside/. out");
  web.sync();
  EXPECT_EQ(shell_in(host, "stat -c %a a closed; cat .vagrant/vprov/id; ls ../outside"), "755\n700\nid\n");

  web.prelude =
      R"(find() { printf '//81a4 1 1 1 x ./%s\n' ../outside/x /outside/x d/../../outside/x; false; })"
      "\n";
  web.sync();
  EXPECT_EQ(shell_in(host, "cat d/b; ls ../outside"), "2\n");
}

TEST_F(CopiedFolders, HideTheStateFolder) {
  set_variable("XDG_STATE_HOME", host / "d");
  on_host("mkdir d/vprov; echo secret >d/vprov/key");
  web.start();
  EXPECT_EQ(tree_of(web.folder.copy), "a=1 d/ d/b=2");
  web.run("mkdir d/vprov; echo x >d/vprov/key");
  web.sync();
  web.run("rm -r d");
  web.sync();
  set_variable("XDG_STATE_HOME", std::nullopt);
  EXPECT_EQ(tree_of(host), "a=1 d/ d/vprov/ d/vprov/key=secret");
}

TEST_F(CopiedFolders, TakeNothingFromAReadOnlyCopy) {
  web.folder.read_only = true;
  web.start();
  web.run("echo x >a; rm d/b; echo x >new");
  expect_both("a=1 d/ d/b=2");
}

TEST_F(CopiedFolders, AreFetchedBeforeTheyBecomeReadOnly) {
  web.start();
  web.run("echo 3 >c");
  web.folder.read_only = true;
  web.start();
  expect_both("a=1 c=3 d/ d/b=2");
}

TEST_F(CopiedFolders, KeepTheirMarkOnAFullDisk) {
  web.start();
  on_host("echo 3 >c");
  web.prelude = R"(echo() { case $* in *' '[0-9]) return 1 ;; esac; command echo "$@"; };)";
  EXPECT_THROW(web.sync(), Error);
  web.prelude.clear();
  web.run("echo 4 >result");
  expect_both("a=1 c=3 d/ d/b=2 result=4");
}

TEST_F(CopiedFolders, CarryThePermissionsOfFolders) {
  const auto expect_modes = [&](const std::string& modes) {
    web.sync();
    for (const auto& side : {host, fs::path(web.folder.copy)})
      EXPECT_EQ(trim(shell_in(side, "echo $(stat -c %a d e)")), modes) << side;
  };
  on_host("chmod 755 d");
  web.start();
  web.run("mkdir -m 777 e");
  expect_modes("755 777");
  on_host("chmod 770 d");
  web.run("chmod 700 e");
  web.prelude = "tar() { return 1; };";  // It would give the folder to root.
  expect_modes("770 700");
  web.prelude.clear();
  on_host("rmdir e");
  web.run("touch e/key");
  expect_modes("770 700");
  web.run("rm e/key");
  leave_only_basics();
  on_host("chmod 750 d");
  web.run("chmod 711 d");
  expect_modes("750 700");
  web.run("rm -r d; chmod 755 e");
  on_host("rmdir e");
  expect_both("a=1 e/");
}

TEST_F(CopiedFolders, ChangeNoPermissionsThatAnOldRecordLacks) {
  on_host("chmod 755 d; mkdir e");
  web.start();
  const auto file = *records_in(web.instance.folder / "copies").begin();
  auto record = CopyRecord::load(file);
  record.files["d"] = record.files["e"] = {"folder", "folder"};
  record.save(file);
  web.run("chmod 700 d; rmdir e");
  expect_both("a=1 d/ d/b=2");
  EXPECT_EQ(shell_in(top.path(), "stat -c %a host/d web/copy/d"), "755\n700\n");
}

TEST_F(CopiedFolders, TakeAnyDateWithoutTarAndNameAFileThatIsTooLarge) {
  leave_only_basics();
  web.start();
  web.run("echo 3 >c; touch -d @-3600 c; touch -d @9000000000 e");
  expect_both("a=1 c=3 d/ d/b=2 e=");
  web.run("truncate -s 8G disk");
  EXPECT_THAT([&] { web.fetch(); }, testing::ThrowsMessage<Error>(HasSubstr("disk has 8 GiB or more")));
}

TEST_F(CopiedFolders, TryAgainIfTarStopsAtAFileThatHasShrunk) {
  web.start();
  web.run("echo 3 >c");
  web.prelude = R"(tar() {
    if [ -e ../once ]; then command tar "$@"; return; fi
    : >../once; command tar "$@" | head -c 513; echo 'tar: short read' >&2; return 1
  };)";
  expect_both("a=1 c=3 d/ d/b=2");
}

TEST_F(CopiedFolders, DoNotTakeTheHostBackWithAGuest) {
  web.start();
  web.run("cp -a ../copy ../saved; cp ../copy.mark ../saved.mark; echo 3 >a; rm -r d; echo 4 >c");
  web.sync();
  web.run("cd ..; rm -r copy; mv saved copy; mv saved.mark copy.mark");
  expect_both("a=3 c=4");
  web.run("rm -r ../copy");
  expect_both("a=3 c=4");
}

TEST_F(CopiedFolders, AskTheGuestOnlyIfNeedBeAndLeaveAfterALastSync) {
  web.start();
  web.calls_left = 1;
  web.sync(SyncWhen::host_has_changed);
  web.calls_left = 0;
  web.run("echo 3 >c");
  set_copied_folders(web, web.instance, {}, web);
  EXPECT_EQ(tree_of(host), "a=1 c=3 d/ d/b=2");
  EXPECT_FALSE(has_copied_folders(web.instance) || fs::exists(web.folder.copy));
}

TEST_F(CopiedFolders, AreNotGivenUpWhileTheGuestCannotListThem) {
  leave_only_basics("/usr/bin/find");
  fs::remove(top.path() / "bin/stat");
  web.start();
  web.run("echo 3 >c");
  web.sync();
  EXPECT_THAT(web.warnings, ElementsAre(HasSubstr("stat: not found")));
  set_copies_in_use(web.instance, false);
  EXPECT_TRUE(are_copies_in_use(web.instance));
  EXPECT_THROW(web.fetch(), Error);
  web.prelude.clear();
  expect_both("a=1 c=3 d/ d/b=2");
  EXPECT_FALSE(are_copies_in_use(web.instance));
}

TEST_F(CopiedFolders, SendOnlyTheHostsChangesWhileTheGuestCannotListThem) {
  leave_only_basics();
  fs::remove(top.path() / "bin/stat");
  on_host("mkdir e; echo 3 >f");
  web.start();
  web.run("echo edited >a");
  web.sync();
  on_host("rm -r d e f; echo 4 >e; mkdir f");
  web.sync();
  EXPECT_EQ(tree_of(web.folder.copy), "a=edited e=4 f/");
  web.prelude.clear();
  expect_both("a=edited e=4 f/");
}

TEST_F(CopiedFolders, LoseAFolderOfTheHostsWhileTheGuestCannotListThem) {
  web.start();
  leave_only_basics();
  fs::remove(top.path() / "bin/stat");
  on_host("rm -r d");
  expect_both("a=1");
}

TEST_F(CopiedFolders, PassTheLastFetchIfFilesVanishOrShrink) {
  leave_only_basics();
  web.start();
  web.run("echo 3 >brief; echo 4 >c; echo 5 >short; echo 6 >shrinks; echo 7 >taken; echo 8 >z");
  web.prelude += R"(stat() {
    rm -f brief
    command stat "$@" || return
    case $* in *0x*/c) rm -f short ;; *0x*/shrinks) : >shrinks ;; *0x*/taken) rm taken ;; esac
  };)";
  web.fetch();
  EXPECT_EQ(tree_of(host), "a=1 c=4 d/ d/b=2 shrinks= z=8");
}

TEST_F(CopiedFolders, TakeNoFileThatWasPadded) {
  web.start();
  web.run("echo 3 >c");
  web.prelude = R"(tar() {
    command tar "$@"; echo 'tar: ./c: File shrank by 1 byte; padding with zeros' >&2; return 1
  };)";
  EXPECT_THROW(web.sync(), Error);
  leave_only_basics();
  web.prelude += R"(stat() { case $* in *0x*/c) echo 0x81a4 1 9 ;; *) command stat "$@" ;; esac; };)";
  EXPECT_THROW(web.sync(), Error);
  EXPECT_THROW(web.fetch(), Error);
  EXPECT_FALSE(fs::exists(host / "c"));
  web.prelude.clear();
  expect_both("a=1 c=3 d/ d/b=2");
}

TEST_F(CopiedFolders, TellFilesThatHaveGoneFromOtherFailures) {
  web.start();
  const auto fetch_while = [&](const std::string& program, const std::string& lines) {
    web.run("echo 3 >>c");
    web.prelude = fmt::format("{}() {{ {} printf %s {} >&2; return 2; }};", program,
                              program == "find" ? R"(command find "$@";)" : "", shell_quote(lines));
    web.fetch();
  };
  std::string gone;
  for (int count = 0; count < 100; ++count) gone += "sh: can't open ./c: no such file\n";
  gone +=
      "tar: ./c: Cannot stat: No such file or directory\n\ntar: error exit delayed from previous errors\n";
  for (const auto* program : {"find", "tar"}) {
    SCOPED_TRACE(program);
    EXPECT_NO_THROW(fetch_while(program, gone));
    EXPECT_THAT([&] { fetch_while(program, "./No such file: Input/output error\n" + gone); },
                testing::ThrowsMessage<Error>(HasSubstr("Input/output error")));
  }
}

TEST_F(CopiedFolders, TellEditsFromHalfSentFilesOfAnArchive) {
  bool is_cut = false;
  const ArchiveWay way{[](const std::string& folder, const ArchiveSink& write) {
                         if (fs::exists(folder)) write(shell_in(folder, "tar -cf - ."));
                       },
                       [&](const fs::path& archive, const std::string& folder) {
                         shell_in(folder, "tar -xf " + shell_quote(archive.string()));
                         if (!is_cut || folder != web.folder.copy) return;
                         web.run(": >a");
                         throw Error("lost the connection");
                       }};
  sync_archived_folder(way, web.instance, web.folder, web);
  web.run("rm a");
  is_cut = true;
  EXPECT_THROW(sync_archived_folder(way, web.instance, web.folder, web), Error);
  is_cut = false;
  sync_archived_folder(way, web.instance, web.folder, web);
  EXPECT_THAT((std::vector{tree_of(host), tree_of(web.folder.copy)}), testing::Each("a=1 d/ d/b=2"));

  web.run("echo edited >a");
  web.folder.read_only = true;
  sync_archived_folder(way, web.instance, web.folder, web);
  EXPECT_EQ(tree_of(host), "a=edited d/ d/b=2");
}

TEST_F(CopiedFolders, FailTheLastFetchOnlyIfSomethingWouldBeLost) {
  web.start();
  fs::remove_all(host);
  web.run("rm d/b; touch a; mkdir empty");
  web.fetch();
  web.run("echo 3 >a");
  EXPECT_THROW(web.fetch(), Error);
  fs::create_directory(host);
  web.fetch();
  EXPECT_EQ(read_file(host / "a"), "3\n");
}

TEST_F(CopiedFolders, RememberACopyThatCouldNotLeave) {
  const auto leave_with = [&](const std::string& script) {
    web.start();
    web.run(script);
    fs::rename(host, top.path() / "away");
    set_copied_folders(web, web.instance, {}, web);
    set_copies_in_use(web.instance, false);
    EXPECT_FALSE(has_copied_folders(web.instance));
    EXPECT_TRUE(holds_copies(web.instance) && are_copies_in_use(web.instance));
    EXPECT_THROW(web.fetch(), Error);
    fs::rename(top.path() / "away", host);
  };
  leave_with("echo 3 >back");
  leave_with("echo 4 >fetched");
  web.fetch();
  EXPECT_EQ(tree_of(host), "a=1 back=3 d/ d/b=2 fetched=4");
  set_copied_folders(web, web.instance, {}, web);
  EXPECT_FALSE(holds_copies(web.instance) || fs::exists(web.folder.copy));
}

TEST_F(CopiedFolders, FollowAFolderThatHasMoved) {
  web.start();
  web.run("echo 3 >a; echo 4 >late");
  fs::rename(host, top.path() / "moved");
  web.folder.host = host = top.path() / "moved";
  web.folder.copy += "-of-moved";
  web.start();
  expect_both("a=3 d/ d/b=2 late=4");
  EXPECT_THAT(web.warnings, IsEmpty());
}

// Two machines and the host write at random, and connections fail. No version is lost unless its own side
// has replaced it, or has seen it first.
TEST_F(CopiedFolders, EndUpEqualWithEveryLastWrite) {
  std::mt19937 random(7);
  CopyingMachine db{top.path(), "db"};
  web.start();
  db.start();
  for (int round = 0; round < 8; ++round) {
    std::vector<std::string> written;
    for (const fs::path side : {host.string(), web.folder.copy, db.folder.copy}) {
      const auto pick = [&] { return fs::path(std::string(1, "abd"[random() % 3])); };
      const auto path = random() % 2 == 0 ? pick() : pick() / pick();
      if (!fs::is_directory((side / path).parent_path())) fs::remove((side / path).parent_path());
      fs::remove_all(side / path);
      if (random() % 4 != 0)
        write_atomically(side / path, written.emplace_back(fmt::format("<{}>", random())));
    }
    web.calls_left = static_cast<int>(random() % 5);
    Findings().attempt([&] { web.sync(); });
    web.calls_left = 0;
    for (auto* machine : {&web, &db, &web}) machine->sync();

    const auto tree = tree_of(host);
    ASSERT_THAT((std::vector{tree_of(web.folder.copy), tree_of(db.folder.copy)}), ElementsAre(tree, tree));
    for (const auto& version : written) ASSERT_THAT(tree, HasSubstr(version));
  }
}

}  // namespace
}  // namespace vprov
