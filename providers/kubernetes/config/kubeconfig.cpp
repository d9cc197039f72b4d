#include "config/kubeconfig.h"

#include <fmt/core.h>

#include <map>

#include "base/environment.h"
#include "base/error.h"
#include "base/formats/base64.h"
#include "base/formats/json_pointer.h"
#include "base/text.h"
#include "config/yaml.h"

namespace vprov::kubernetes {
namespace {

constexpr std::uintmax_t largest_kubeconfig = 16 << 20;

void resolve_paths(Json& entry, const fs::path& folder) {
  for (const std::string key :
       {"/certificate-authority", "/client-certificate", "/client-key", "/tokenFile", "/exec/command"}) {
    const auto path = text_at(entry, key);
    const bool is_on_path = key == "/exec/command" && path.find('/') == std::string::npos;
    if (!path.empty() && !is_on_path) entry[Json::json_pointer(key)] = (folder / path).string();
  }
}

class MergedKubeconfig {
 public:
  void add(const fs::path& file) {
    if (fs::is_regular_file(file) && fs::file_size(file) > largest_kubeconfig) {
      throw Error(fmt::format("the kubeconfig {} has over 16 MiB", file.string()), "Check KUBECONFIG.");
    }
    const auto document = parse_yaml(read_file(file), file);
    if (!document.is_object() && !document.is_null()) {
      throw Error(fmt::format("{} is not a kubeconfig", file.string()), "Check KUBECONFIG.");
    }
    files_.push_back(file);
    if (current_.empty()) current_ = text_at(document, "/current-context");
    for (const std::string kind : {"cluster", "user", "context"}) {
      for (const auto& item : member(document, fmt::format("/{}s", kind))) {
        auto entry = member(item, "/" + kind);
        resolve_paths(entry, file.parent_path());
        entries_[kind].emplace(text_at(item, "/name"), std::move(entry));
      }
    }
  }

  bool is_empty() const { return files_.empty(); }

  Context context(const std::string& wanted) {
    const auto name = wanted.empty() ? current_ : wanted;
    if (name.empty()) {
      throw Error(fmt::format("the kubeconfig {} has no current context", join(files_)),
                  "Run `kubectl config use-context NAME`, or set `context` in the provider block.");
    }
    const auto& entry = find("context", name);
    const auto user = text_at(entry, "/user");
    return {.name = name,
            .name_space = text_at(entry, "/namespace"),
            .cluster = find("cluster", text_at(entry, "/cluster")),
            .user = user.empty() ? Json() : find("user", user)};
  }

 private:
  const Json& find(const std::string& kind, const std::string& name) {
    const auto& entries = entries_[kind];
    if (const auto found = entries.find(name); found != entries.end()) return found->second;
    std::vector<std::string> names;
    names.reserve(entries.size());
    for (const auto& entry : entries) names.push_back(entry.first);
    throw Error(fmt::format("the kubeconfig {} has no {} '{}'", join(files_), kind, name),
                suggest(name, names, names.empty() ? "Check KUBECONFIG." : "It has: " + first_few(names)));
  }

  std::vector<std::string> files_;
  std::string current_;
  std::map<std::string, std::map<std::string, Json>> entries_;
};

std::optional<Context> own_pods_context() {
  const fs::path account = "/var/run/secrets/kubernetes.io/serviceaccount";
  const auto host = environment("KUBERNETES_SERVICE_HOST");
  if (!host || !fs::exists(account / "token")) return std::nullopt;
  const auto server =
      fmt::format("https://{}:{}", host->find(':') == std::string::npos ? *host : "[" + *host + "]",
                  environment("KUBERNETES_SERVICE_PORT").value_or("443"));
  return Context{.name_space = std::string(trim(read_file(account / "namespace"))),
                 .cluster = {{"server", server}, {"certificate-authority", (account / "ca.crt").string()}},
                 .user = {{"tokenFile", (account / "token").string()}}};
}

}  // namespace

std::vector<fs::path> kubeconfig_files() {
  std::vector<fs::path> files;
  for (const auto& name : split(environment("KUBECONFIG").value_or(home_folder() / ".kube/config"), ':')) {
    if (!name.empty()) files.push_back(fs::absolute(name));
  }
  return files;
}

Context load_context(const std::vector<fs::path>& files, const std::string& name) {
  MergedKubeconfig config;
  for (const auto& file : files) {
    if (fs::exists(file)) config.add(file);
  }
  auto context = config.is_empty() ? own_pods_context() : config.context(name);
  if (!context || (config.is_empty() && !name.empty())) {
    throw Error(fmt::format("there is no kubeconfig at {}", join({files.begin(), files.end()})),
                "Get one for your cluster, or name it with KUBECONFIG.");
  }
  if (context->name_space.empty()) context->name_space = "default";
  auto& server = context->server = text_at(context->cluster, "/server");
  if (server.empty()) {
    throw Error(fmt::format("the cluster of the context '{}' has no server", context->name),
                "Set one with `kubectl config set-cluster`.");
  }
  if (server.find("://") == std::string::npos) server.insert(0, "https://");
  server.erase(server.find_last_not_of('/') + 1);
  return *context;
}

std::string embedded_or_file(const Json& entry, const std::string& key) {
  if (const auto data = text_at(entry, "/" + key + "-data"); !data.empty()) return from_base64(data);
  const auto file = text_at(entry, "/" + key);
  return file.empty() ? "" : read_file(file);
}

bool is_true(const Json& value) {
  return value == "true" || value == "True" || value == "TRUE" || value == "yes" || value == "on";
}

}  // namespace vprov::kubernetes
