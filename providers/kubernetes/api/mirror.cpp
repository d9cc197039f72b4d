#include "api/mirror.h"

#include <fmt/core.h>

#include "base/formats/json_pointer.h"
#include "base/formats/percent.h"
#include "base/text.h"
#include "config/watch_reader.h"

namespace vprov::kubernetes {

void Mirror::View::refresh(const std::string& uid, Json& object) const {
  if (const auto found = objects.find(uid); found != objects.end()) object = found->second;
  if (gone.contains(uid)) object = nullptr;
}

void Mirror::start(const std::stop_token& stop) {
  const std::scoped_lock starting(start_mutex_);
  if (const std::scoped_lock lock(mutex_); thread_.joinable() && !std::exchange(failure_, nullptr)) return;
  thread_ = {};
  list(stop);
  thread_ = std::jthread([this](const std::stop_token& end) {
    try {
      follow(end);
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      failure_ = std::current_exception();
      changed_.notify_all();
    }
  });
}

bool Mirror::wait(Seconds limit, const std::stop_token& stop,
                  const std::function<bool(const View&)>& is_done) {
  std::unique_lock lock(mutex_);
  const bool done = changed_.wait_for(lock, stop, limit, [&] { return failure_ || is_done(view_); });
  if (stop.stop_requested()) throw Cancelled();
  if (failure_) std::rethrow_exception(failure_);
  return done;
}

void Mirror::list(const std::stop_token& stop) {
  auto listing = api_.list(path_, stop);
  const std::scoped_lock lock(mutex_);
  const auto before = std::exchange(view_.objects, {});
  for (auto& item : listing.items) {
    const auto uid = uid_of(item);
    view_.objects[uid] = std::move(item);
  }
  for (const auto& entry : before) {
    if (!view_.objects.contains(entry.first)) view_.gone.insert(entry.first);
  }
  version_ = listing.version;
  changed_.notify_all();
}

// A server ends a watch now and then, and may restart.
void Mirror::follow(const std::stop_token& stop) {
  constexpr int most_failures = 6;
  for (int failures = 0;; pause_for(Seconds(0.1 * (1 << failures)), stop)) {
    const auto before = version_;
    const auto began = std::chrono::steady_clock::now();
    try {
      if (version_.empty()) list(stop);
      watch(stop);
      failures = 0;
    } catch (const Error&) {
      if (version_ != before || std::chrono::steady_clock::now() - began > Seconds(60)) failures = 0;
      if (++failures == most_failures) throw;
    }
  }
}

void Mirror::watch(const std::stop_token& stop) {
  WatchReader reader;
  const auto take = [&](std::string_view bytes) {
    reader.feed(bytes, [this](const Json& event) { apply(event); });
  };
  const auto reply = api_.send(
      {.path = fmt::format("{}&watch=true&allowWatchBookmarks=true&timeoutSeconds=300&resourceVersion={}",
                           path_, percent_encoded(version_)),
       .stop = stop,
       .stream = take});
  if (reply.status == 410) {
    version_.clear();
  } else if (!reply.ok()) {
    Api::fail("watch the project's objects", reply);
  }
}

void Mirror::apply(const Json& event) {
  const auto type = text_at(event, "/type");
  const auto& object = member(event, "/object");
  // An error, such as 410 for a version that is too old, has none. The list is then read again.
  version_ = text_at(object, "/metadata/resourceVersion");
  const std::scoped_lock lock(mutex_);
  if (type == "ADDED" || type == "MODIFIED") view_.objects[uid_of(object)] = object;
  if (type == "DELETED") {
    view_.objects.erase(uid_of(object));
    view_.gone.insert(uid_of(object));
  }
  changed_.notify_all();
}

}  // namespace vprov::kubernetes
