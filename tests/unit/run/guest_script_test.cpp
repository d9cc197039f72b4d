#include "script/guest_script.h"

#include <gtest/gtest.h>

#include <sstream>

#include "base/error.h"
#include "base/formats/digest.h"
#include "base/text.h"
#include "script/host_guest.h"

namespace vprov {
namespace {

// An engine that accepts the first script, and starts it only when told to.
class SlowEngine : public HostGuest {
 public:
  using HostGuest::HostGuest;

  int execute(const std::string& script, As who, const Streams& streams) override {
    if (!script_.empty()) return HostGuest::execute(script, who, streams);
    script_ = script;
    input_ << streams.input->rdbuf();
    throw Cancelled();
  }

  void start_late() { HostGuest::execute(script_, As::root, {&input_}); }

 private:
  std::string script_;
  std::stringstream input_;
};

class GuestScriptTest : public testing::Test {
 protected:
  void TearDown() override {
    capture({{"sh", "-c", "rm -f /dev/shm/" + work_folder_name(script.attempt) + ".ended*"}});
  }
  void run(Guest& guest) const { run_script(guest, script, {}, {}); }
  bool has_run() const { return fs::exists(folder.path() / "ran"); }

  TemporaryFolder folder;
  GuestScript script{
      .attempt = random_hex(8), .upload_path = folder.path() / "script", .command = "touch ran"};
};

TEST_F(GuestScriptTest, OneThatWasCancelledDoesNotStartLateButItsRetryRuns) {
  SlowEngine engine(folder.path());
  EXPECT_THROW(run(engine), Cancelled);
  engine.start_late();
  EXPECT_FALSE(has_run());
  run(engine);
  EXPECT_TRUE(has_run());
}

TEST_F(GuestScriptTest, OneThatALaterCommandHasEndedDoesNotStartLate) {
  HostGuest guest(folder.path());
  end_script(guest, script.attempt, Latecomer::barred);
  EXPECT_THROW(run(guest), Error);
  EXPECT_FALSE(has_run());
}

}  // namespace
}  // namespace vprov
