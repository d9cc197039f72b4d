#include "engine/storage/images.h"

#include <fmt/core.h>

#include "base/environment.h"
#include "base/formats/digest.h"
#include "base/formats/percent.h"
#include "base/text.h"
#include "config/names.h"
#include "engine/api/credentials.h"
#include "engine/api/pending_creations.h"
#include "engine/api/podman.h"
#include "engine/api/ssh/ssh_link.h"

namespace vprov::docker {
namespace {

// Turns pieces of text into calls for whole lines.
auto by_line(std::function<void(std::string_view)> take) {
  return [take = std::move(take), open = std::string()](std::string_view bytes) mutable {
    open += bytes;
    const auto end = open.rfind('\n') + 1;
    for (const auto& line : split(std::string_view(open).substr(0, end), '\n')) {
      if (!trim(line).empty()) take(line);
    }
    open.erase(0, end);
  };
}

// Sums up the engine's reports on each layer.
class TransferProgress {
 public:
  TransferProgress(std::string label, Task& task) : label_(std::move(label)), task_(task) {}

  void note(const Json& report) {
    if (report.contains("error") || report.contains("errorDetail")) {
      failure_ = report.value(Json::json_pointer("/errorDetail/message"), text_at(report, "/error"));
    }
    const auto status = text_at(report, "/status");
    if (status != "Downloading" && status != "Download complete" && status != "Pushing") return;
    auto& layer = layers_[text_at(report, "/id")];
    layer.total = report.value(Json::json_pointer("/progressDetail/total"), layer.total);
    layer.done = report.value(Json::json_pointer("/progressDetail/current"), layer.total);
    Layer sum;
    for (const auto& [id, each] : layers_) sum = {sum.done + each.done, sum.total + each.total};
    task_.progress(label_, sum.done, sum.total);
  }

  const std::string& failure() const { return failure_; }

 private:
  struct Layer {
    std::uint64_t done = 0;
    std::uint64_t total = 0;
  };

  std::string label_;
  Task& task_;
  std::map<std::string, Layer> layers_;
  std::string failure_;
};

Image image_from(const std::string& name, const Json& details) {
  Image image{name, text_at(details, "/Id"), Json::object()};
  for (const std::string key :
       {"Cmd", "Entrypoint", "Env", "Healthcheck", "StopSignal", "User", "Volumes", "WorkingDir"}) {
    image.defaults[key] = member(details, "/Config/" + key);
  }
  return image;
}

bool suits_platform(const Json& details, const std::string& platform) {
  return platform.empty() || platform.find(text_at(details, "/Architecture")) != std::string::npos;
}

}  // namespace

Image Images::obtain(const ImageSource& source, Task& task) {
  std::unique_lock lock(mutex_);
  auto& entry = obtained_[source.identity() + (source.pull ? " pull" : "")];
  // A deferred future runs in the first thread that asks, and the others wait for that one.
  if (!entry.valid()) {
    entry = std::async(std::launch::deferred, [this, source, &task] { return fetch(source, task); });
  }
  const auto image = entry;
  lock.unlock();
  return image.get();
}

Image Images::fetch(const ImageSource& source, Task& task) {
  const auto name = source.image.empty() ? build(source, task) : source.image;
  auto details = details_of(name);
  if (source.must_be_present && details.is_null()) {
    throw Error(source.where,
                fmt::format("your box table leads to '{}', and the engine has no image of that name", name),
                "To have an image pulled, name it with its tag, or with `vprov box image`.");
  }
  if (!source.image.empty() && !source.must_be_present &&
      (details.is_null() || source.pull || !suits_platform(details, source.platform))) {
    pull(source, task);
    details = details_of(name);
  }
  if (details.is_null()) {
    throw Error(source.where, "the image did not arrive in the engine",
                "With buildx, add \"--load\" to `build_args`.");
  }
  return image_from(name, details);
}

Json Images::details_of(const std::string& name) {
  return engine_.inspect("/images/" + name + "/json");
}

void Images::pull(const ImageSource& source, Task& task) {
  const auto name = with_tag(source.image);
  task.say("pulling " + name);
  TransferProgress progress(name, task);
  const auto reply =
      engine_.send({.method = "POST",
                    .path = fmt::format("/images/create?fromImage={}&platform={}", percent_encoded(name),
                                        percent_encoded(source.platform)),
                    .headers = {registry_auth_header(source, task.stop())},
                    .sink = by_line([&](std::string_view line) { progress.note(Json::parse(line)); }),
                    .stop = task.stop()});
  const auto failure = reply.ok() ? progress.failure() : reply.message();
  if (failure.empty()) return;
  const bool missing = details_of(source.image).is_null();
  throw Error(source.where,
              fmt::format("the image '{}' {}cannot be pulled: {}", source.image,
                          missing ? "is missing and " : "", failure),
              fmt::format("Check its name and the network. A private image needs `docker login {}`.",
                          registry_of(name)));
}

void Images::push(const std::string& name, Task& task) {
  const auto colon = name.rfind(':');
  TransferProgress progress(name, task);
  const auto reply = engine_.send(
      {.method = "POST",
       .path = fmt::format("/images/{}/push?tag={}", name.substr(0, colon), name.substr(colon + 1)),
       .headers = {registry_auth_header({.image = name}, task.stop())},
       .sink = by_line([&](std::string_view line) { progress.note(Json::parse(line)); }),
       .stop = task.stop()});
  const auto failure = reply.ok() ? progress.failure() : reply.message();
  if (failure.empty()) return;
  throw Error(fmt::format("cannot push {}: {}", name, failure),
              fmt::format("Check its name and the network, and log in: docker login {}", registry_of(name)));
}

std::string Images::build(const ImageSource& source, Task& task) {
  const bool local = source.git_repo.empty();
  auto name = fmt::format("{}:build-{}", repository(), random_hex(4));
  Program docker{
      {"docker", "build", "--tag", name, "--label", fmt::format("{}={}", label::project, owner_.id)},
      {},
      owner_.root};
  auto& argv = docker.argv;
  // The program may not find the engine that vprov has.
  auto* link = engine_.ssh_link();
  const auto address =
      link != nullptr ? "unix://" + link->socket(task.stop()).string() : engine_.endpoint().name;
  if (engine_.is_podman()) {
    argv.front() = "podman";
    argv.insert(argv.begin() + 1, {"--url", address});
  } else if (link != nullptr || engine_.endpoint().was_found) {
    docker.env["DOCKER_HOST"] = address;
  }
  if (source.pull) argv.emplace_back("--pull");
  if (!source.platform.empty()) argv.push_back("--platform=" + source.platform);
  if (!source.dockerfile.empty()) {
    argv.push_back("--file=" + (local ? dockerfile_of(source, owner_.root).string() : source.dockerfile));
  }
  argv.insert(argv.end(), source.build_args.begin(), source.build_args.end());
  // The classic builder would leave a container behind for a step that fails.
  argv.insert(argv.end(), {"--force-rm", "--",
                           local ? expand_path(source.build_dir, owner_.root).string() : source.git_repo});

  task.say("building the image from " + (local ? source.build_dir : source.git_repo));
  std::string last_line;
  auto show = by_line([&](std::string_view line) { task.say(last_line = line); });
  const int status =
      run_program(docker, {nullptr, [&](Stream, std::string_view bytes) { show(bytes); }, task.stop()});
  show("\n");
  if (status != 0) throw Error(source.where, "the image cannot be built: " + last_line);
  return name;
}

Image Images::commit(const std::string& container, Task& task) {
  return commit_as(fmt::format("{}:files-{}", repository(), random_hex(4)), container, task);
}

Image Images::commit_as(const std::string& name, const std::string& container, Task& task) {
  constexpr double slowest_bytes_a_second = 5e6;
  const auto size =
      engine_
          .require(
              "measure the container",
              {.method = "GET", .path = "/containers/" + container + "/json?size=1", .stop = task.stop()})
          .value("SizeRw", 0.0);
  const auto colon = name.rfind(':');
  const auto path = fmt::format("/commit?container={}&repo={}&tag={}&pause=0", container,
                                name.substr(0, colon), name.substr(colon + 1));
  const auto reply = send_creation(
      engine_, owner_, {.method = "POST", .path = path, .body = Json::object(), .stop = task.stop()},
      "/images/" + name + "/json", usual_creation_timeout + Seconds(size / slowest_bytes_a_second));
  if (!reply.ok()) throw Error("cannot save the container's files: " + reply.message());
  return get(name);
}

Image Images::get(const std::string& name) {
  const auto details = details_of(name);
  if (details.is_null())
    throw Error(fmt::format("the image {} has been removed from Docker", name),
                "It held a snapshot or a cached stage. Save the snapshot again, or use --refresh-cache.");
  return image_from(name, details);
}

// The engine would also remove each parent that has no name, which may be an image of the user's. Only a
// build's parents, its intermediate steps, are left to it.
Reply Images::remove(const std::string& name) {
  const auto details = details_of(name);
  const bool is_commit = !label_of(member(details, "/Config"), label::origin).empty();
  auto reply = engine_.send({"DELETE", fmt::format("/images/{}?noprune={:d}", name, is_commit)});
  const auto parent_id = text_at(details, "/Parent");
  if (!reply.ok() || !is_commit || parent_id.empty()) return reply;
  const auto parent = details_of(parent_id);
  if (member(parent, "/RepoTags").empty() && label_of(member(parent, "/Config"), label::project) == owner_.id)
    remove(parent_id);
  return reply;
}

void Images::untag(const std::string& name) {
  if (const auto reply = remove(name); reply.ok() || reply.status == 404) {
    return;
  }
  engine_.require("rename the image " + name, {"POST", fmt::format("/images/{}/tag?repo={}&tag=files-{}",
                                                                   name, repository(), random_hex(4))});
  engine_.require("rename the image " + name, {"DELETE", "/images/" + name});
}

std::set<std::string> Images::tags_in(const std::string& repository) {
  std::set<std::string> tags;
  for (const auto& image : engine_.list("images/json", "reference", {repository})) {
    for (const std::string tag : member(image, "/RepoTags")) {
      if (const auto name = local_name(tag); name.starts_with(repository + ":")) tags.insert(name);
    }
  }
  return tags;
}

// By tag, because an image that a user derives from one of these inherits its labels.
// The engine declines to remove what a container uses.
void Images::release() {
  for (const auto& tag : tags_in(repository())) remove(tag);
  const std::scoped_lock lock(mutex_);
  obtained_.clear();
}

fs::path dockerfile_of(const ImageSource& source, const fs::path& root) {
  return expand_path(source.dockerfile.empty() ? "Dockerfile" : source.dockerfile,
                     expand_path(source.build_dir, root));
}

}  // namespace vprov::docker
