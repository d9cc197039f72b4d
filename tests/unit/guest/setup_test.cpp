#include "sdk/guest/setup.h"

#include <gmock/gmock.h>

#include "sdk/guest/script.h"

namespace vprov {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

// A guest that gives one answer, and a task that keeps its warnings.
struct Answering : Guest, Task {
  std::string output;
  int status = 0;
  std::vector<std::string> warnings;

  int execute(const std::string& /*script*/, As /*who*/, const Streams& streams) override {
    streams.output(Stream::out, output);
    return status;
  }
  int attach(const std::optional<std::string>& /*command*/, Terminal /*terminal*/,
             const std::vector<std::string>& /*extra*/) override {
    return 1;
  }
  void say(std::string_view /*line*/) override {}
  void warn(std::string_view line) override { warnings.emplace_back(line); }
  void progress(std::string_view /*label*/, std::uint64_t /*done*/, std::uint64_t /*total*/) override {}
  std::stop_token stop() const override { return {}; }
};

GuestSetup two_folders() {
  return {.user = "vagrant",
          .mounts = {{.tag = "inner", .path = "/srv/it's $HOME/", .where = {"Vagrantfile", 7}},
                     {.tag = "outer", .path = "/srv"}}};
}

// Runs the script's own functions on the host, without the calls that would change it.
std::string run_guest_functions(const std::string& calls) {
  const auto script = guest_setup_script({});
  const auto result = capture({{"sh", "-c", script.substr(0, script.rfind("set_hostname ")) + calls}});
  EXPECT_EQ(result.err, "");
  return result.out;
}

TEST(GuestSetup, RunsFirstScriptsApartAndStopsAtAFailure) {
  const auto run = [](const std::vector<std::string>& first) {
    const auto script = guest_setup_script({.first = first});
    return capture({{"sh", "-c", script.substr(0, script.rfind("set_hostname ")) + "echo ${name:-rest}"}})
        .out;
  };
  EXPECT_EQ(run({"name=one; echo $name; exit", "", "echo two # a comment"}), "one\ntwo\nrest\n");
  EXPECT_EQ(run({"echo one; false; echo more", "echo two"}), "one\n");
}

TEST(GuestSetup, SaysWhenTheKernelLacksVirtiofs) {
  Answering guest;
  guest.output = "vprov no-driver 1 \n";
  guest.status = 1;

  EXPECT_EQ(set_up_guest(guest, two_folders(), guest).no_virtiofs, "the guest's kernel has no virtiofs");
}

TEST(GuestSetup, WarnsOfAFolderThatTheUserCannotWriteToAndIgnoresNonsense) {
  Answering guest;
  guest.output =
      "vprov late 9\nvprov read-only -1\nvprov read-only 0\nvprov owner 0 1:x\nvprov owner 1 33:34\n";

  EXPECT_THAT(set_up_guest(guest, two_folders(), guest).owners, ElementsAre(testing::Pair(1U, "33:34")));
  EXPECT_THAT(guest.warnings, ElementsAre(AllOf(HasSubstr("Vagrantfile:7"), HasSubstr("cannot write"))));
}

TEST(GuestSetup, MountsAFolderBeforeThoseInsideIt) {
  const auto script = guest_setup_script(two_folders());
  const auto calls = script.substr(script.rfind("store_folders"));

  EXPECT_EQ(capture({{"sh", "-c", "store_folders() { :; }; mount_folder() { echo \"$4\"; }; " + calls}}).out,
            "/srv\n/srv/it's $HOME\n");
}

TEST(GuestSetup, RefusesValuesThatWouldAddLinesToTheGuestsFiles) {
  EXPECT_THROW(guest_setup_script({.hostname = "web\nx"}), Error);
  EXPECT_THROW(guest_setup_script({.nics = {{.addresses = {"10.0.0.2/24\nup reboot"}}}}), Error);
  EXPECT_THROW(guest_setup_script({.mounts = {{.tag = "a", .path = "/a", .options = {"ro 0 0"}}}}), Error);
}

TEST(GuestSetup, ReplacesAndRemovesItsBlockAndKeepsTheRest) {
  const TemporaryFolder folder;
  const auto file = folder.path() / "fstab";
  write_atomically(file, "  first \\040\nno newline");

  EXPECT_THAT(
      run_guest_functions("f=" + file.string() +
                          "; put_block $f 'old\n'; put_block $f 'new\n'; grep -v vprov $f; put_block $f ''"),
      "  first \\040\nno newline\nnew\n");
  EXPECT_EQ(read_file(file), "  first \\040\nno newline\n");
}

}  // namespace
}  // namespace vprov
