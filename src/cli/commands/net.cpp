#include "ops/net.h"

#include <fmt/core.h>

#include "base/formats/quantities.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/invocation.h"
#include "ui/fault_view.h"
#include "ui/json_parts.h"

namespace vprov::cli {
namespace {

// The kernel takes little more than these.
constexpr std::chrono::seconds longest_delay(60);
constexpr std::chrono::seconds widest_jitter(2);

std::chrono::microseconds duration_in(const std::string& word, std::string_view what,
                                      std::chrono::seconds most) {
  const auto duration = parse_short_duration(word);
  if (duration && *duration <= most) return *duration;
  throw Error(fmt::format("the {} must be a duration of at most {}s, not '{}'", what, most.count(), word),
              "Write it with its unit, as in 500us, 100ms or 1.5s.");
}

int add_fault_from(Invocation& invocation, NetworkFault fault) {
  const auto& arguments = invocation.arguments;
  fault.one_way = arguments.flag("one-way");
  const auto peers = arguments.options.contains("from") ? arguments.options.at("from") : ops::Selectors{};
  const auto added =
      ops::add_network_fault(invocation.session, std::move(fault), {arguments.words[0]}, peers);
  invocation.console.on({.text = fmt::format("In force: {}.", added.str())});
  return 0;
}

int run_net_cut(Invocation& invocation) {
  return add_fault_from(invocation, {NetworkFault::Kind::cut});
}

int run_net_loss(Invocation& invocation) {
  const auto& word = invocation.arguments.words[1];
  const auto percent = parse_percent(word);
  if (!percent) {
    throw Error(fmt::format("the loss must be a percentage from 0 to 100, not '{}'", word),
                "For example: vprov net loss web 30");
  }
  return add_fault_from(invocation, {.kind = NetworkFault::Kind::loss, .percent = *percent});
}

int run_net_delay(Invocation& invocation) {
  const auto& arguments = invocation.arguments;
  return add_fault_from(
      invocation, {.kind = NetworkFault::Kind::delay,
                   .delay = duration_in(arguments.words[1], "delay", longest_delay),
                   .jitter = duration_in(arguments.value("jitter").value_or("0s"), "jitter", widest_jitter)});
}

int run_net_heal(Invocation& invocation) {
  const bool any = ops::heal_network(invocation.session, invocation.arguments.words);
  invocation.console.on({.text = any ? "Healed." : "There is nothing to heal."});
  for (const auto& fault : ops::network_faults(invocation.session)) {
    invocation.console.on({.text = fmt::format("Still in force: {}.", fault.str())});
  }
  return 0;
}

int run_net_status(Invocation& invocation) {
  auto& session = invocation.session;
  if (session.store().id().empty()) session.vagrantfile();  // Throws if this is no project.
  const auto faults = ops::network_faults(session);
  const auto behind = ops::machines_behind_on_faults(session);
  if (invocation.arguments.flag("json")) {
    ui::print_json({{"faults", ui::faults_json(faults)}, {"pending", behind}}, 2);
    return 0;
  }
  if (faults.empty()) invocation.console.on({.text = "There are no network faults."});
  for (const auto& fault : faults) invocation.console.say(ui::Style::plain().harmless(fault.str()) + "\n");
  if (!behind.empty()) {
    session.warn({fmt::format("the network faults of {} may not be as listed", first_few(behind)),
                  {},
                  "Run: vprov up"});
  }
  return 0;
}

std::vector<Option> fault_options(std::vector<Option> own = {}) {
  own.push_back({"--from", "The other side; by default, all other machines", "B"});
  own.push_back({"--one-way", "Only the packets from A to B"});
  return own;
}

}  // namespace

Command net_command() {
  return {.name = "net",
          .summary = "Cut the links between machines, or make them lossy or slow",
          .example = "vprov net cut db-1 --from etcd",
          .subcommands = {
              {.name = "cut",
               .summary = "Drop all packets between A and the other machines",
               .example = "vprov net cut db-1 --from etcd",
               .words = "A",
               .least_words = 1,
               .most_words = 1,
               .options = fault_options(),
               .run = in_session(run_net_cut)},
              {.name = "loss",
               .summary = "Drop a share of the packets between A and the others, each way",
               .example = "vprov net loss db-1 30",
               .words = "A PERCENT",
               .least_words = 2,
               .most_words = 2,
               .options = fault_options(),
               .run = in_session(run_net_loss)},
              {.name = "delay",
               .summary = "Delay the packets between A and the others, each way",
               .example = "vprov net delay db-1 100ms --jitter 20ms",
               .words = "A DURATION",
               .least_words = 2,
               .most_words = 2,
               .options = fault_options({{"--jitter", "Vary the delay by up to this, either way", "D"}}),
               .run = in_session(run_net_delay)},
              {.name = "heal",
               .summary = "End the faults of these machines, or all",
               .example = "vprov net heal",
               .words = "[machines]",
               .run = in_session(run_net_heal)},
              {.name = "status",
               .summary = "List the faults, oldest first",
               .example = "vprov net status --json",
               .options = {{"--json", "Print JSON"}},
               .run = in_session(run_net_status, Events::on_stderr)}}};
}

}  // namespace vprov::cli
