#include "config/container_spec.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/environment.h"
#include "base/text.h"
#include "config/create_args.h"
#include "config/names.h"
#include "config/scratch.h"
#include "config/sections.h"
#include "sdk/container/settings.h"
#include "sdk/folders/rsync.h"

namespace vprov::docker {
namespace {

void check_names(const Settings& docker, Findings& findings) {
  docker.allow_only({"auth_server",
                     "build_args",
                     "build_dir",
                     "cmd",
                     "compose",
                     "compose_configuration",
                     "create_args",
                     "dockerfile",
                     "email",
                     "env",
                     "expose",
                     "force_host_vm",
                     "git_repo",
                     "has_ssh",
                     "host_vm_build_dir_options",
                     "image",
                     "link",
                     "name",
                     "password",
                     "ports",
                     "privileged",
                     "pull",
                     "remains_running",
                     "stop_timeout",
                     "systemd",
                     "username",
                     "vagrant_machine",
                     "vagrant_vagrantfile",
                     "volumes"},
                    "docker setting", findings);
  for (const auto& call : docker.calls) {
    if (call.name == "link" || (call.arguments.empty() && call.keywords.empty())) continue;
    findings.error({fmt::format("docker has no method '{}'", call.name), call.where,
                    "Settings are assigned, as in `docker.image = \"debian:12\"`."});
  }
  if (docker.find("link") != nullptr) {
    findings.error({"'link' is a method", docker.where_is("link"), "Write `docker.link \"db:db\"`."});
  }
}

// Vagrant can run containers through Compose, or inside a virtual machine. vprov does neither.
void check_compose_and_host_vm(const Settings& docker, Findings& findings) {
  for (const auto& [name, value, where] : docker.values) {
    if (value == false || value.empty()) continue;
    if (name == "force_host_vm") {
      findings.error(
          {"'force_host_vm' is not supported", where, "Remove it. DOCKER_HOST chooses the engine."});
    } else if (name == "compose_configuration") {
      findings.error({"'compose_configuration' is not supported", where,
                      "Use the provider's own settings and `create_args`."});
    } else if (name == "compose") {
      findings.notice({"'compose' has no effect: vprov creates containers itself", where});
    } else if (name.starts_with("vagrant_") || name == "host_vm_build_dir_options") {
      findings.notice({fmt::format("'{}' has no effect: containers run without a host VM", name), where});
    }
  }
}

// A list of words, which `<<` may have nested.
std::vector<std::string> words_of(const Settings& docker, const char* name) {
  const auto* setting = docker.find(name);
  std::vector<std::string> words;
  const std::function<void(const Json&)> add = [&](const Json& value) {
    if (value.is_array()) {
      std::for_each(value.begin(), value.end(), add);
    } else if (!value.is_null()) {
      words.push_back(Setting{name, value, setting->where}.text());
    }
  };
  if (setting != nullptr) add(setting->value);
  return words;
}

template <typename T>
T take_out(Json& body, const char* key) {
  auto value = body.value(key, T{});
  body.erase(key);
  return value;
}

void read_source(const MachineSpec& spec, ImageSource& source, Findings& findings) {
  const auto& docker = spec.settings_for("docker");
  source.image = docker.text("image");
  source.build_dir = docker.text("build_dir");
  source.git_repo = docker.text("git_repo");
  source.pull = docker.flag("pull");
  std::vector<std::string> given;
  for (const char* name : container::image_settings) {
    if (!docker.text(name).empty()) given.emplace_back(name);
  }
  if (container::names_only_a_box(spec)) {
    source.image = spec.vm.text("box_image");
    source.must_be_present = spec.vm.flag("box_image_is_local");
    if (source.image.empty()) return;  // vprov has reported that.
  } else if (given.empty()) {
    throw Error(docker.where.file.empty() ? spec.where : docker.where,
                fmt::format("the machine '{}' has no image", spec.name),
                "Set `config.vm.box`, or `image`, `build_dir` or `git_repo` in its docker provider block.");
  }
  source.where = given.empty() ? spec.vm.where_is("box") : docker.where_is(given.back());
  if (given.size() > 1) {
    throw Error(source.where, join(given, " and ") + " cannot be set together", "Keep one.");
  }

  if (source.image.empty()) {
    source.dockerfile = docker.text("dockerfile");
    source.build_args = words_of(docker, "build_args");
  } else if (!is_image_name(source.image)) {
    throw Error(source.where, fmt::format("'{}' is not an image name", source.image),
                "Write it like \"debian:12\".");
  }
  if (!docker.text("username").empty()) {
    source.login = {{"username", docker.text("username")},
                    {"password", docker.text("password")},
                    {"email", docker.text("email")},
                    {"serveraddress", docker.text("auth_server")}};
  }
  const auto unused = [&](const char* name, std::string_view why) {
    if (!words_of(docker, name).empty()) {
      findings.notice({fmt::format("'{}' has no effect {}", name, why), docker.where_is(name)});
    }
  };
  if (source.image.empty()) {
    unused("username", "on a build, which uses the credentials of `docker login`");
  } else {
    for (const char* name : {"dockerfile", "build_args"}) unused(name, "without `build_dir` or `git_repo`");
  }
  if (source.login.is_null()) {
    for (const char* name : {"password", "email", "auth_server"}) unused(name, "without `username`");
  }
}

// The `env` setting, and then what create_args adds, where a lone name stands for the host's value.
void read_env(const Settings& docker, Json& body) {
  auto env = Json::array();
  if (const auto* setting = docker.find("env")) {
    if (!setting->value.is_object())
      throw Error(setting->where, "'env' must be a hash", "Write it like { \"NAME\" => \"value\" }.");
    for (const auto& [name, value] : setting->value.items()) {
      env.push_back(name + "=" + (value.is_null() ? "" : Setting{name, value, setting->where}.text()));
    }
  }
  for (const auto& entry : take_out<std::vector<std::string>>(body, "Env")) {
    const auto inherited = entry.find('=') == std::string::npos ? environment(entry.c_str()) : std::nullopt;
    env.push_back(inherited ? fmt::format("{}={}", entry, *inherited) : entry);
  }
  body["Env"] = env;
}

// The ports of a setting and of the flag that means the same.
std::vector<PortSpec> listed_ports(const Settings& docker, const char* setting, Json& body, const char* key) {
  std::vector<PortSpec> ports;
  const auto add = [&](const std::vector<std::string>& specs, const Location& where) {
    for (const auto& spec : specs) std::ranges::copy(parse_ports(spec, where), std::back_inserter(ports));
  };
  add(take_out<std::vector<std::string>>(body, key), docker.where_is("create_args"));
  add(words_of(docker, setting), docker.where_is(setting));
  return ports;
}

void read_links(const Settings& docker, ContainerSpec& container_spec) {
  for (const auto& call : docker.calls) {
    if (call.name != "link") continue;
    const auto parts =
        split(call.arguments.size() == 1 ? Setting{"link", call.arguments[0], call.where}.text() : "", ':');
    if (parts.empty() || parts.size() > 2 || parts.front().empty()) {
      throw Error(call.where, "'link' takes one \"NAME:ALIAS\"", "For example: docker.link \"db:db\"");
    }
    container_spec.links.push_back({parts.front(), parts.back(), call.where});
  }
}

void read_container(const MachineSpec& spec, ContainerSpec& container_spec) {
  const auto& docker = spec.settings_for("docker");
  auto& body = container_spec.body;
  container_spec.has_ssh = is_reached_over_ssh(spec);
  container_spec.remains_running = docker.flag("remains_running", true);
  container_spec.stop_timeout = docker.integer("stop_timeout", body.value("StopTimeout", 1));
  if (docker.flag("privileged")) body["HostConfig"]["Privileged"] = true;
  if (const auto cmd = words_of(docker, "cmd"); !cmd.empty()) body["Cmd"] = cmd;
  if (!body.contains("Hostname"))
    body["Hostname"] = spec.vm.text("hostname", container::hostname_for(spec.name));
  if (container_spec.name.empty()) container_spec.name = docker.text("name");
  if (!container_spec.name.empty() && container_spec.name != name_part(container_spec.name)) {
    throw Error(docker.where_is("name"),
                fmt::format("'{}' is not a valid container name", container_spec.name),
                "Start with a letter or a digit, and go on with those, '_', '.' and '-'.");
  }
}

// `--network` joins an existing network, as `config.vm.network` does with `name:`.
void read_network_flags(ContainerSpec& container_spec) {
  const auto& where = container_spec.create_args_where;
  const auto names = take_out<std::vector<std::string>>(container_spec.body, "Network");
  const auto aliases = take_out<std::vector<std::string>>(container_spec.body, "NetworkAlias");
  if (names.empty() && !aliases.empty()) {
    throw Error(where, "'--network-alias' in create_args needs '--network'",
                "Name the network, or use `config.hostmanager.aliases` for names within the project.");
  }
  for (const auto& name : names) {
    if (name.empty() || name == "host" || name == "none" || name.starts_with("container:")) {
      throw Error(where, fmt::format("'--network {}' in create_args is not supported", name),
                  "A machine has an address of its own. Name a Docker network, or forward its ports.");
    }
    container_spec.networks.push_back(
        {.name = name == "default" ? "bridge" : name, .aliases = aliases, .where = where});
  }
}

void read_no_healthcheck(ContainerSpec& container_spec) {
  auto& body = container_spec.body;
  if (!take_out<bool>(body, "NoHealthcheck")) return;
  if (body.contains("Healthcheck")) {
    throw Error(container_spec.create_args_where, "'--no-healthcheck' conflicts with the '--health-' flags",
                "Keep one.");
  }
  body["Healthcheck"]["Test"].push_back("NONE");
}

void check_unused(const MachineSpec& spec, const ContainerSpec& container_spec, Findings& findings) {
  if (!container_spec.has_ssh && !container_spec.systemd && spec.ssh.find("username") != nullptr) {
    findings.notice({"'ssh.username' has no effect without `has_ssh`: steps run as the image's user",
                     spec.ssh.where_is("username")});
  }
}

}  // namespace

// A VM's scripts count on an rsync folder being a copy. In a bind mount they would edit the user's files.
bool is_reached_over_ssh(const MachineSpec& spec) {
  const auto& docker = spec.settings_for("docker");
  const bool stands_in_for_vm = container::names_only_a_box(spec) && docker.flag("systemd", true);
  return docker.flag("has_ssh", stands_in_for_vm && std::ranges::any_of(spec.folders, uses_rsync));
}

std::string ImageSource::identity() const {
  return to_text(Json::array(
      {image.empty() ? "" : with_tag(image), build_dir, git_repo, dockerfile, build_args, platform}));
}

std::string ContainerSpec::identity() const {
  auto parts = Json::array({name, has_ssh, remains_running});
  for (const auto& port : ports) parts.push_back({port.host_address, port.host, guest_key(port)});
  for (const auto& link : links) parts.push_back(link.target + ":" + link.alias);
  for (const auto& request : networks) {
    parts.push_back({request.name, request.address ? request.address->str() : "",
                     request.subnet ? request.subnet->str() : "", request.options, request.aliases});
  }
  for (const auto& file : env_files) parts.push_back(file);
  if (systemd) parts.push_back(user);
  for (const auto& folder : shared_folders) parts.push_back({folder.path, folder.owner, folder.group});
  return to_text(parts) + to_text(body);
}

ContainerSpec read_container_spec(const MachineSpec& spec, const fs::path& root, Findings& findings) {
  const auto& docker = spec.settings_for("docker");
  check_names(docker, findings);
  check_compose_and_host_vm(docker, findings);

  ContainerSpec container_spec{.body = Json::object(), .where = docker.where};
  auto& body = container_spec.body;
  findings.attempt([&] {
    body = parse_create_args(words_of(docker, "create_args"), docker.where_is("create_args"), findings);
  });
  container_spec.name = take_out<std::string>(body, "Name");
  container_spec.source.platform = take_out<std::string>(body, "Platform");
  container_spec.create_args_where = docker.where_is("create_args");
  container_spec.env_files = take_out<std::vector<std::string>>(body, "EnvFile");
  auto volumes = take_out<std::vector<std::string>>(body, "Volume");

  findings.attempt([&] { read_source(spec, container_spec.source, findings); });
  findings.attempt([&] { read_container(spec, container_spec); });
  findings.attempt([&] { read_systemd(spec, container_spec, findings); });
  read_vm_settings(spec, container_spec, findings);
  findings.attempt([&] { read_env(docker, body); });
  findings.attempt([&] { read_links(docker, container_spec); });
  findings.attempt([&] { container_spec.ports = listed_ports(docker, "ports", body, "Publish"); });
  findings.attempt([&] {
    for (const auto& port : listed_ports(docker, "expose", body, "Expose")) {
      body["ExposedPorts"][guest_key(port)] = Json::object();
    }
  });
  findings.attempt([&] { std::ranges::copy(words_of(docker, "volumes"), std::back_inserter(volumes)); });
  read_mounts(spec, volumes, root, container_spec, findings);
  read_networks(spec, container_spec, findings);
  findings.attempt([&] { read_network_flags(container_spec); });
  findings.attempt([&] { read_no_healthcheck(container_spec); });
  check_unused(spec, container_spec, findings);
  if (spec.scratch) isolate(container_spec, spec);
  return container_spec;
}

ContainerSpec read_container_spec(const MachineSpec& spec, const fs::path& root) {
  Findings checked_before;
  return read_container_spec(spec, root, checked_before);
}

void report_other_options(const Settings& options, const std::vector<std::string>& honoured,
                          std::string_view noun, Findings& findings) {
  container::report_other_options(options, honoured, noun, {"docker", "Docker"}, findings);
}

}  // namespace vprov::docker
