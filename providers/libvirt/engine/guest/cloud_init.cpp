#include "engine/guest/cloud_init.h"

#include <fmt/core.h>

#include "base/formats/bounded_json.h"
#include "base/formats/json_pointer.h"
#include "base/text.h"
#include "base/workers.h"
#include "config/names.h"
#include "embedded/guest/await_cloud_init.sh.h"
#include "engine/printable_tail.h"
#include "model/defaults.h"

namespace vprov::libvirt {
namespace {

// As await_cloud_init.sh ends.
enum Outcome { ended = 0, absent = 3, late = 4 };

// From result.json, which follows the line that the script prints before it waits.
std::vector<std::string> errors_in(const std::string& output) {
  Json result;
  problems_of([&] { result = parse_json_output(output.substr(std::min(output.find('{'), output.size()))); });
  std::string errors;
  for (const auto& error : member(result, "/v1/errors")) errors += text_of(error) + "\n";
  return printable_tail(errors);
}

}  // namespace

std::optional<Seed> seed_for(const std::string& project, const Instance& machine, const Config& config,
                             const Notes& notes) {
  Seed seed{.instance = domain_uuid(project, machine.spec.name),
            .parts = config.cloud_init,
            .is_from_cache = machine.image && !machine.image->id.empty()};
  if (machine.box && machine.box->format == BoxImage::Format::cloud_image) {
    seed.login = {ssh::user_name(machine.spec), ssh::public_key(machine), notes.attachments.at(0).mac,
                  notes.eth_names ? "eth0" : ""};
  }
  if (!seed.login && seed.parts.empty()) return std::nullopt;
  return seed;
}

void wait_for_cloud_init(Guest& guest, const Instance& machine, const Config& config, Task& task) {
  // Once the file's own data has been applied, a step is free to turn cloud-init off.
  const auto applied = machine.folder / "cloud-init-applied";
  const bool is_due = !config.cloud_init.empty() && !fs::exists(applied);
  const auto limit = is_due ? 0 : boot_timeout_of(machine.spec);

  std::string output;
  const auto listen = [&](Stream stream, std::string_view bytes) {
    constexpr std::size_t most_bytes = 1 << 16;
    if (stream != Stream::out || output.size() > most_bytes) return;
    if (output.empty() && bytes.starts_with('w')) task.say("waiting for cloud-init");
    output += bytes;
  };
  const int status = guest.execute(fmt::format("limit={}\n{}", limit, embedded::await_cloud_init_sh),
                                   As::user, {.output = listen, .stop = task.stop()});
  if (status == late) task.warn("cloud-init has not ended within config.vm.boot_timeout; going on beside it");
  if (!is_due) return;

  const auto& where = config.cloud_init.front().where;
  if (status == absent) {
    throw Error(where, "the guest has not run cloud-init", "Use a box that has it, or a shell step instead.");
  }
  if (const auto errors = errors_in(output); status != ended || !errors.empty()) {
    throw Error(
        where, "cloud-init has failed: " + (errors.empty() ? "it left no result" : join(errors, "; ")),
        fmt::format("The guest's /var/log/cloud-init-output.log says more. cloud-init applies its data only "
                    "once, so after fixing it run `vprov destroy {}`.",
                    machine.spec.name));
  }
  write_atomically(applied, "");
}

}  // namespace vprov::libvirt
