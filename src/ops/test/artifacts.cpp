#include "ops/test/artifacts.h"

#include <fmt/core.h>

#include <fstream>

#include "base/deadline.h"
#include "base/masking/secrets.h"
#include "base/text.h"
#include "base/workers.h"
#include "machines/observe.h"
#include "steps/step_log.h"

namespace vprov::ops {
namespace {

// A file for other programs, so with the user's usual permissions. It is made when the first line comes.
class ArtifactFile : public Listener {
 public:
  explicit ArtifactFile(fs::path path) : path_(std::move(path)) {}

  void open() {
    fs::create_directories(path_.parent_path());
    stream_.open(path_);
  }
  void on(const Event& event) override {
    if (!stream_.is_open()) open();
    if (!(stream_ << masked_output(event.text) << '\n')) throw_errno("cannot write " + path_.string());
  }
  void close() {
    if (!stream_.flush()) throw_errno("cannot write " + path_.string());
  }

 private:
  fs::path path_;
  std::ofstream stream_;
};

std::set<fs::path> logs_in(const fs::path& folder) {
  std::error_code none;
  return {fs::directory_iterator(folder, none), {}};
}

void keep_end(std::string& text, std::size_t most) {
  if (text.size() > most) text.replace(0, text.find('\n', text.size() - most), "[earlier output left out]");
}

}  // namespace

std::string end_of_logs(const fs::path& folder) {
  constexpr std::size_t most_of_one = 64 << 10;
  constexpr std::size_t most_of_all = 1 << 20;
  std::string all;
  for (const auto& file : logs_in(folder)) {
    auto text = read_file(file);
    keep_end(text, most_of_one);
    if (!text.empty()) all += fmt::format("== {}\n{}", file.filename().string(), text);
    keep_end(all, most_of_all);
  }
  return all;
}

std::map<fs::path, fs::path> copy_logs(const fs::path& from, const fs::path& to) {
  std::map<fs::path, fs::path> copies;
  for (const auto& file : logs_in(from)) {
    ArtifactFile copy(copies[file] = to / file.filename());
    copy.open();
    Event line;
    for (std::ifstream log(file); std::getline(log, line.text);) copy.on(line);
    copy.close();
  }
  return copies;
}

void copy_journals(Cluster& cluster, const fs::path& to) {
  const auto copy = [&](const std::string& machine) {
    const Deadline deadline(Seconds(120), cluster.services().stop);
    ArtifactFile file(to / (file_name_for(machine) + ".log"));
    StepLog lines(file, {}, {});
    const auto take = [&](Stream, std::string_view bytes) { lines.write(bytes); };
    cluster.guest(machine).execute(
        "journalctl --no-pager --quiet --output short-precise --lines 200000 2>/dev/null", As::root,
        {nullptr, take, deadline.token()});
    lines.flush();
    file.close();
  };
  const auto problems = problems_of([&] {
    machines::observe(cluster);
    std::vector<std::string> running;
    for (const auto& machine : cluster.registry().running()) running.push_back(machine.spec.name);
    for_each_machine(running, copy);
  });
  for (const auto& problem : problems)
    cluster.task().warn("a journal is missing from the artifacts: " + problem.what);
}

}  // namespace vprov::ops
