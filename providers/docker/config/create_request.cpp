#include "config/create_request.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "base/environment.h"
#include "base/formats/json_pointer.h"
#include "base/inherited.h"
#include "base/text.h"
#include "base/workers.h"
#include "config/sections.h"
#include "sdk/folders/copy/host_folder.h"
#include "sdk/folders/state_folder.h"

namespace vprov::docker {
namespace {

using Words = std::vector<std::string>;

// As process 1 it reaps orphans, and passes a request to stop on to everything else in the container.
constexpr const char* idle_script =
    "trap '[ $$ = 1 ] && kill -TERM -1 && while kill -0 -1; do sleep 0.02; done 2>/dev/null; exit 0' TERM "
    "INT; "
    "while tail -f /dev/null & wait $!; [ $? -gt 128 ]; do :; done";

Words words_in(const Json& list) {
  return list.is_array() ? list.get<Words>() : Words{};
}

bool is_bare_shell(const Words& command) {
  static const std::set<std::string> shells{"ash", "bash", "dash", "ksh", "sh", "zsh"};
  if (command.empty() || !shells.contains(fs::path(command[0]).filename())) return false;
  if (command.size() == 3 && command[1] == "-c") return is_bare_shell(split(command[2], ' '));
  return std::all_of(command.begin() + 1, command.end(), [](const std::string& word) {
    return word == "-l" || word == "--login" || word == "-i";
  });
}

std::string variable_name(const std::string& entry) {
  return entry.substr(0, entry.find('='));
}

// Later entries win. A name without a value unsets the variable.
Words merged_env(const Words& inherited, const Words& defaults, const Words& own) {
  std::map<std::string, std::string> entries;
  for (const auto& entry : inherited) entries[variable_name(entry)] = variable_name(entry);
  for (const auto* list : {&defaults, &own}) {
    for (const auto& entry : *list) entries[variable_name(entry)] = entry;
  }
  Words env;
  env.reserve(entries.size());
  for (const auto& [name, entry] : entries) env.push_back(entry);
  return env;
}

std::string variable_prefix(std::string text) {
  std::ranges::transform(text, text.begin(),
                         [](unsigned char c) { return std::isalnum(c) != 0 ? std::toupper(c) : '_'; });
  return text;
}

// The source is a path of the host, or empty for any other mount.
std::map<fs::path, fs::path> sources_by_target(const Json& body) {
  std::map<fs::path, fs::path> mounts;
  const auto add = [&](const std::string& source, const std::string& target) {
    mounts[expand_path(target, "/")] = source.starts_with('/') ? source : "";
  };
  for (const auto& [target, options] : member(body, "/HostConfig/Tmpfs").items()) add({}, target);
  for (const auto& bind : words_in(member(body, "/HostConfig/Binds"))) {
    const auto parts = split(bind, ':');
    add(parts.at(0), parts.at(1));
  }
  for (const auto& mount : member(body, "/HostConfig/Mounts"))
    add(text_at(mount, "/Source"), text_at(mount, "/Target"));
  return mounts;
}

// The engine fills each part that is missing or zero from `inherited`.
void apply_health_defaults(Json& body, const Json& defaults, const Json& inherited) {
  if (defaults == inherited) return;
  constexpr std::int64_t millisecond = 1'000'000;
  const Json engine_defaults{{"Test", Json::array({"NONE"})},
                             {"Interval", 30'000 * millisecond},
                             {"Timeout", 30'000 * millisecond},
                             {"StartPeriod", millisecond},
                             {"Retries", 3}};
  for (const auto& [key, value] : engine_defaults.items()) {
    const auto& wanted = member(defaults, "/" + key);
    body["Healthcheck"].emplace(key, Json(wanted.is_null() ? value : wanted));
  }
}

}  // namespace

void apply_defaults(Json& body, const Json& defaults, const Json& inherited) {
  // As on the command line, an entry point of one's own drops the image's command.
  if (!body.contains("Entrypoint")) {
    body["Entrypoint"] = words_in(defaults.at("Entrypoint"));
    body.emplace("Cmd", words_in(defaults.at("Cmd")));
  }
  if (body["Entrypoint"].empty()) body["Entrypoint"].push_back("");  // The API's word for none.
  for (const auto& [key, otherwise] :
       {std::pair{"User", "0"}, {"WorkingDir", "/"}, {"StopSignal", "SIGTERM"}}) {
    const auto value = text_at(defaults, fmt::format("/{}", key));
    if (value != text_at(inherited, fmt::format("/{}", key))) {
      body.emplace(key, value.empty() ? otherwise : value);
    }
  }
  body["Env"] =
      merged_env(words_in(inherited.at("Env")), words_in(defaults.at("Env")), words_in(body["Env"]));
  apply_health_defaults(body, defaults.at("Healthcheck"), inherited.at("Healthcheck"));
}

void keep_running(Json& body) {
  if (body.value("OpenStdin", false)) return;  // A shell then waits for input.
  auto entrypoint = words_in(body["Entrypoint"]);
  std::erase(entrypoint, "");
  const auto command = words_in(body["Cmd"]);
  // Any other entry point stays: it prepares the container, and then runs the command.
  const bool only_a_shell = command.empty() ? entrypoint.empty() || is_bare_shell(entrypoint)
                                            : entrypoint == Words{"/bin/sh", "-c"} && is_bare_shell(command);
  if (!only_a_shell && !is_bare_shell(command)) return;
  if (only_a_shell) body["Entrypoint"] = Words{""};
  body["Cmd"] = Words{"sh", "-c", idle_script};
  body["StopSignal"] = "SIGTERM";
}

bool only_idles(const Json& body) {
  return words_in(member(body, "/Entrypoint")) == Words{""} &&
         words_in(member(body, "/Cmd")) == Words{"sh", "-c", idle_script};
}

void add_volumes(Json& body, const Json& defaults, const std::map<std::string, std::string>& kept,
                 const Json& labels) {
  const auto want = [&](const std::string& target) {
    if (!is_mounted(body, target)) {
      body["HostConfig"]["Mounts"].push_back({{"Type", "volume"}, {"Target", target}});
    }
  };
  for (const auto& [target, unused] : defaults.at("Volumes").items()) want(expand_path(target, "/"));
  for (const auto& [target, name] : kept) want(target);

  for (auto& mount : body["HostConfig"]["Mounts"]) {
    if (mount["Type"] != "volume" || !text_at(mount, "/Source").empty()) continue;
    mount["VolumeOptions"]["Labels"] = labels;
    const auto old = kept.find(expand_path(mount["Target"], "/"));
    if (old == kept.end()) continue;
    mount["Source"] = old->second;
    mount["VolumeOptions"]["NoCopy"] = true;  // One that has been emptied stays empty.
  }
}

void add_ports(Json& body, const std::vector<PortSpec>& ports) {
  for (const auto& port : ports) {
    body["ExposedPorts"][guest_key(port)] = Json::object();
    auto& bindings = body["HostConfig"]["PortBindings"][guest_key(port)];
    const Json binding{{"HostIp", port.host_address},
                       {"HostPort", port.host == 0 ? "" : std::to_string(port.host)}};
    if (std::find(bindings.begin(), bindings.end(), binding) == bindings.end()) bindings.push_back(binding);
  }
}

void add_link(Json& body, const Link& link, const Json& target, const std::string& address) {
  body["HostConfig"]["ExtraHosts"].push_back(link.alias + ":" + address);
  Words env;
  const auto set = [&, prefix = variable_prefix(link.alias)](const std::string& name,
                                                             const std::string& value) {
    env.push_back(fmt::format("{}_{}={}", prefix, name, value));
  };
  set("NAME", fmt::format("/{}/{}", text_at(body, "/Hostname"), link.alias));
  for (const auto& [key, unused] : member(target, "/Config/ExposedPorts").items()) {
    const auto port = key.substr(0, key.find('/'));
    const auto protocol = key.substr(key.find('/') + 1);
    const auto url = fmt::format("{}://{}:{}", protocol, address, port);
    const auto name = "PORT_" + variable_prefix(key);
    if (env.size() == 1) set("PORT", url);
    set(name, url);
    set(name + "_ADDR", address);
    set(name + "_PORT", port);
    set(name + "_PROTO", protocol);
  }
  for (const auto& entry : words_in(member(target, "/Config/Env"))) {
    const auto name = variable_name(entry);
    if (name != entry && name != "HOME" && name != "PATH") set("ENV_" + name, entry.substr(name.size() + 1));
  }
  body["Env"] = merged_env({}, env, words_in(body["Env"]));
}

void hide_state(Json& body, const Location& where) {
  for (const auto& [target, source] : sources_by_target(body)) {
    if (source.empty()) continue;
    const auto state = state_folder_within(source, where);
    if (state && fs::exists(source / *state)) body["HostConfig"]["Tmpfs"][(target / *state).string()] = "ro";
  }
}

void make_mount_points(const Json& body) {
  const auto mounts = sources_by_target(body);
  for (const auto& [target, source] : mounts) {
    auto above = target.parent_path();
    while (above.has_relative_path() && !mounts.contains(above)) above = above.parent_path();
    const auto outer = mounts.find(above);
    if (outer == mounts.end() || outer->second.empty()) continue;
    std::error_code unreadable;
    const bool is_folder = source.empty() || fs::is_directory(source, unreadable);
    const auto way = (is_folder ? target : target.parent_path()).lexically_relative(above);
    // What the user may not make is left to the engine.
    problems_of([&, top = outer->second] {
      const HostFolder folder(top, {});
      for (fs::path name; const auto& part : way) {
        name /= part;
        if (!fs::exists(top / name)) folder.make_folder(name, 0777 & ~user_umask());
      }
    });
  }
}

void add_env_files(Json& body, const std::vector<std::string>& entries) {
  body["Env"] = merged_env({}, entries, words_in(body["Env"]));
}

void allow_binds_under_selinux(Json& body) {
  auto& host = body["HostConfig"];
  const auto is_label = [](const std::string& option) { return option.starts_with("label"); };
  if (std::ranges::any_of(words_in(member(host, "/SecurityOpt")), is_label)) return;
  bool needed = false;
  for (const auto& mount : member(host, "/Mounts")) needed = needed || mount.at("Type") == "bind";
  for (const auto& bind : words_in(member(host, "/Binds"))) {
    const auto parts = split(bind, ':');
    const auto options = split(parts.size() > 2 ? parts[2] : "", ',');
    const bool relabelled = std::ranges::count(options, "z") + std::ranges::count(options, "Z") > 0;
    needed = needed || (bind.starts_with('/') && !relabelled);
  }
  if (needed) host["SecurityOpt"].push_back("label=disable");
}

void load_seccomp_profile(Json& body, const fs::path& root) {
  for (auto& option : body["HostConfig"]["SecurityOpt"]) {
    const std::string text = option;
    if (!text.starts_with("seccomp=") && !text.starts_with("seccomp:")) continue;
    const auto profile = text.substr(8);
    if (profile != "unconfined" && profile != "builtin") {
      option = "seccomp=" + read_file(expand_path(profile, root));
    }
  }
}

}  // namespace vprov::docker
