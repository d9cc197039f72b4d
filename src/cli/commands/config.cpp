#include <fmt/core.h>

#include "box/box.h"
#include "cli/commands.h"
#include "ruby/vagrantfile.h"

namespace vprov::cli {
namespace {

int print_config(const Arguments& arguments) {
  const auto path = ruby::require_vagrantfile();
  const auto box_vagrantfile = [&path](const Settings& vm, const std::string& provider) {
    return provider == "docker" ? std::nullopt : box::vagrantfile_of(vm, path.parent_path());
  };
  ruby::Vagrantfile file(path, {.argv = {"up"},
                                .usable_providers = {"docker", "libvirt"},
                                .requested_provider = arguments.value("provider").value_or(""),
                                .box_vagrantfile = box_vagrantfile});
  fmt::print("{}\n", to_text(file.describe(), 2));
  return 0;
}

}  // namespace

Command config_command() {
  return {.name = "config",
          .summary = "Print the evaluated Vagrantfile",
          .example = "vprov config --json | jq '.machines[].name'",
          .options = {{"--json", "Print JSON, which is the only format"},
                      {"--provider", "Apply this provider's overrides", "NAME"}},
          .run = print_config};
}

}  // namespace vprov::cli
