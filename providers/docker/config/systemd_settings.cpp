#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/formats/json_pointer.h"
#include "config/sections.h"
#include "sdk/container/settings.h"
#include "sdk/container/systemd.h"

namespace vprov::docker {
namespace {

void refuse_conflicts(const Settings& docker, const ContainerSpec& container_spec, Findings& findings) {
  const auto refuse = [&](std::string_view what, const char* setting) {
    findings.error({fmt::format("{} cannot be used in a container that boots systemd", what),
                    docker.where_is(setting), "Remove it, or set `docker.systemd = false`."});
  };
  const auto& body = container_spec.body;
  if (body.contains("Cmd")) refuse("'cmd'", "cmd");
  if (!container_spec.remains_running) refuse("'remains_running = false'", "remains_running");
  for (const auto& [flag, pointer] : {std::pair{"'--entrypoint'", "/Entrypoint"},
                                      {"'--user'", "/User"},
                                      {"'--workdir'", "/WorkingDir"},
                                      {"'--init'", "/HostConfig/Init"},
                                      {"'--pid'", "/HostConfig/PidMode"},
                                      {"'--read-only'", "/HostConfig/ReadonlyRootfs"}}) {
    if (const auto& value = member(body, pointer); !value.is_null() && value != false)
      refuse(flag, "create_args");
  }
  if (text_at(body, "/HostConfig/CgroupnsMode") == "host") refuse("'--cgroupns host'", "create_args");
}

void grant_rights(Json& host) {
  for (const char* capability : container::systemd_capabilities) {
    if (to_text(member(host, "/CapDrop")).find(capability) == std::string::npos) {
      host["CapAdd"].push_back(capability);
    }
  }
  // The default profiles of both forbid mounts.
  for (const auto& [module, off] :
       {std::pair{"\"apparmor", "apparmor=unconfined"}, {"\"label", "label=disable"}}) {
    if (to_text(member(host, "/SecurityOpt")).find(module) == std::string::npos)
      host["SecurityOpt"].push_back(off);
  }
}

}  // namespace

void read_systemd(const MachineSpec& spec, ContainerSpec& container_spec, Findings& findings) {
  const auto& docker = spec.settings_for("docker");
  container_spec.systemd = docker.flag("systemd", container::names_only_a_box(spec));
  if (!container_spec.systemd) return;
  container_spec.user = container::login_user(spec.ssh);
  refuse_conflicts(docker, container_spec, findings);

  auto& body = container_spec.body;
  const auto usual_timeout = body.value("StopTimeout", spec.vm.integer("graceful_halt_timeout", 60));
  container_spec.stop_timeout = docker.integer("stop_timeout", usual_timeout);
  body["StopTimeout"] = container_spec.stop_timeout;
  body.emplace("StopSignal", "SIGRTMIN+3");
  body["User"] = "0";
  body["WorkingDir"] = "/";
  auto& host = body["HostConfig"];
  host["CgroupnsMode"] = "private";
  host["Tmpfs"].emplace("/run", "exec,mode=755");
  host["Tmpfs"].emplace("/run/lock", "mode=1777");
  grant_rights(host);
}

}  // namespace vprov::docker
