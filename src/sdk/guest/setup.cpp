#include "sdk/guest/setup.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <sstream>

#include "base/shell_code.h"
#include "base/text.h"
#include "sdk/guest/script.h"

namespace vprov {
namespace {

// A line that the script's `report` printed.
struct GuestReport {
  std::string kind;
  std::size_t index = 0;
  std::string detail;
};

std::vector<GuestReport> reports_in(const std::string& output) {
  std::vector<GuestReport> reports;
  for (const auto& line : split(output, '\n')) {
    std::istringstream words(line);
    std::string prefix;
    GuestReport report;
    if (!(words >> prefix >> report.kind >> report.index) || prefix != "vprov") continue;
    words >> report.detail;
    reports.push_back(report);
  }
  return reports;
}

bool is_pair_of_ids(const std::string& text) {
  const auto ids = split(text, ':');
  return ids.size() == 2 && std::ranges::all_of(ids, [](const std::string& id) {
           return !id.empty() && id.size() <= 10 && id.find_first_not_of("0123456789") == std::string::npos;
         });
}

// Throws what the machine cannot do without, and returns what it can.
std::optional<Problem> card_problem(const GuestReport& report, const GuestNic& nic,
                                    const std::string& other_card_hint) {
  if (report.kind == "no-card") {
    throw Error(nic.where, fmt::format("the guest has no network card with the MAC address {}", nic.mac),
                "Its kernel may lack the card's driver. " + other_card_hint);
  }
  if (report.kind == "late" && !nic.dhcp) {
    throw Error(nic.where,
                fmt::format("the guest's network service ({}) did not bring up {}", report.detail,
                            join(nic.addresses)),
                "Its log says why. With `auto_config: false`, the card is left to your own steps.");
  }
  if (report.kind == "late") {
    return Problem{fmt::format("the card {} has no address from DHCP yet", nic.mac), nic.where,
                   "Check that the network has a DHCP server, or give the card an `ip:`."};
  }
  if (report.kind == "unmanaged") {
    return Problem{
        "the guest has no network service that vprov knows, so its addresses will not outlast a reboot",
        nic.where, "Restart it only with 'vprov reload' or `reboot: true`."};
  }
  return std::nullopt;
}

std::optional<Problem> folder_problem(const GuestReport& report, const GuestMount& mount,
                                      const std::string& user, std::string_view said, GuestFacts& facts) {
  if (report.kind == "owner" && is_pair_of_ids(report.detail)) facts.owners[report.index] = report.detail;
  if (report.kind == "no-driver") facts.no_virtiofs = "the guest's kernel has no virtiofs";
  if (report.kind == "mount-failed") {
    if (mount.type == GuestMount::Type::copy) {
      throw Error(mount.where, fmt::format("cannot mount {}: {}", mount.path, said),
                  "Check its `mount_options:`.");
    }
    facts.no_virtiofs = fmt::format("the guest cannot mount virtiofs ({})", said.substr(0, said.find('\n')));
  }
  if (report.kind == "read-only") {
    return Problem{fmt::format("'{}' cannot write to {}", user, mount.path), mount.where,
                   "On the host, make the folder your own, and writable."};
  }
  if (report.kind == "no-owner") {
    return Problem{fmt::format("the guest lacks the `owner:` or `group:` of {}, so it gets that of '{}'",
                               mount.path, user),
                   mount.where,
                   "Use a numeric id, or run 'vprov reload' once a step has created the account."};
  }
  return std::nullopt;
}

}  // namespace

GuestFacts set_up_guest(Guest& guest, const GuestSetup& setup, Task& task) {
  // As input, since sudo would spend time on copying a command to the guest's log.
  const auto script = all_or_nothing(guest_setup_script(setup));
  const auto result = guest.capture(run_input, As::root, script, task.stop());
  // The last words are those of the command that failed.
  auto said = trim(result.err);
  said.remove_prefix(said.size() - std::min<std::size_t>(said.size(), 1000));

  GuestFacts facts;
  for (const auto& report : reports_in(result.out)) {
    std::optional<Problem> problem;
    if (report.index < setup.nics.size())
      problem = card_problem(report, setup.nics[report.index], setup.other_card_hint);
    if (!problem && report.index < setup.mounts.size()) {
      problem = folder_problem(report, setup.mounts[report.index], setup.user, said, facts);
    }
    if (problem) task.warn(problem->str());
  }
  if (result.status != 0 && facts.no_virtiofs.empty()) {
    throw Error(fmt::format("cannot set up the guest's hostname, networks and folders: {}", said),
                "vprov sets up Linux guests. Look into this one with 'vprov ssh'; 'vprov up' tries again.");
  }
  return facts;
}

}  // namespace vprov
