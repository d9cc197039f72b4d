#pragma once

#include <condition_variable>
#include <map>
#include <set>
#include <thread>

#include "api/api.h"
#include "base/stop.h"

namespace vprov::kubernetes {

// The objects at a path, kept current by one watch however many threads wait for them.
class Mirror {
 public:
  struct View {
    std::map<std::string, Json> objects;  // By uid.
    std::set<std::string> gone;           // The uids of those that it has had.

    // Makes `object` null once it is gone, and leaves one that the watch has yet to see.
    void refresh(const std::string& uid, Json& object) const;
  };

  // `path` has a query.
  Mirror(Api& api, std::string path) : api_(api), path_(std::move(path)) {}

  // Whatever happens after this has returned will be seen. It does nothing the second time.
  void start(const std::stop_token& stop);
  // Asks `is_done` at each change. Returns false if the time is up first, and throws if the watch has broken.
  bool wait(Seconds limit, const std::stop_token& stop, const std::function<bool(const View&)>& is_done);

 private:
  void list(const std::stop_token& stop);
  void watch(const std::stop_token& stop);
  void follow(const std::stop_token& stop);
  void apply(const Json& event);

  Api& api_;
  std::string path_;
  std::string version_;  // Empty once it has expired.
  std::mutex start_mutex_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  View view_;
  std::exception_ptr failure_;
  std::jthread thread_;  // Last, so that it is joined first.
};

}  // namespace vprov::kubernetes
