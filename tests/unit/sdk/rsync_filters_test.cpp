#include <gmock/gmock.h>

#include "sdk/folders/rsync_run.h"

namespace vprov {
namespace {

TEST(RsyncFilters, SpareAMountAndNoNeighbourWithALongerName) {
  const TemporaryFolder host;
  std::vector<std::string> argv;
  add_rsync_filters({}, {.host = host.path(), .guest = "/srv"},
                    {.home = "/home/user", .path = "/srv", .mounts = {{"exclude", "/srv/data"}}}, argv);
  EXPECT_THAT(argv, testing::ElementsAre("--filter=exclude /data/***", "--filter=protect /data/***"));
}

}  // namespace
}  // namespace vprov
