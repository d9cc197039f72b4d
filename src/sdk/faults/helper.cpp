#include "sdk/faults/helper.h"

#include <fmt/format.h>
#include <linux/pkt_cls.h>

#include <span>

#include "base/masking/secrets.h"
#include "base/text.h"
#include "sdk/faults/helper_protocol.h"
#include "sdk/faults/packet_filter.h"
#include "sdk/guest/helpers.h"
#include "sdk/modules.h"

namespace vprov::faults {
namespace {

std::string filter_argument(std::string_view name, const PacketFilter& filter) {
  const auto program = filter.program();
  const std::span bytes(reinterpret_cast<const unsigned char*>(program.data()),
                        program.size() * sizeof(sock_filter));
  return fmt::format("{}={:02x}", name, fmt::join(bytes, ""));
}

}  // namespace

fs::path helper_file() {
  return library_folder() / "vprov-net-helper";
}

// The receiver drops, as only it can do that to a broadcast. The sender delays, as only it has a queue.
std::vector<std::string> helper_arguments(const NetworkIdentity& machine,
                                          const std::vector<FaultyLink>& links) {
  constexpr auto next_filter = static_cast<std::uint32_t>(TC_ACT_UNSPEC);
  constexpr std::uint32_t vanish = TC_ACT_STOLEN;  // TC_ACT_SHOT would tell the sender.
  constexpr std::uint32_t no_queue = 0;
  PacketFilter incoming(PacketFilter::Peer::source, next_filter);
  PacketFilter outgoing(PacketFilter::Peer::destination, next_filter);
  PacketFilter delayed(PacketFilter::Peer::destination, no_queue);

  std::vector<std::string> arguments;
  arguments.reserve(machine.macs.size());
  for (const auto& mac : machine.macs) arguments.push_back("card=" + replace_all(mac, ":", ""));
  std::map<std::string, std::uint32_t> queues;
  for (const auto& [peer, in, out] : links) {
    if (in.cut || in.loss > 0) incoming.add(peer, vanish, in.cut ? 100 : in.loss);
    if (out.cut) outgoing.add(peer, vanish);
    if (out.delay.count() == 0 && out.jitter.count() == 0) continue;
    const auto [queue, is_new] = queues.try_emplace(
        fmt::format("queue={},{}", out.delay.count(), out.jitter.count()), queue_class(queues.size()));
    if (is_new) arguments.push_back(queue->first);
    delayed.add(peer, queue->second);
  }
  arguments.insert(arguments.end(), {filter_argument("in", incoming), filter_argument("out", outgoing),
                                     filter_argument("sort", delayed)});
  return arguments;
}

void check_helper_result(const Captured& result) {
  if (result.status == 0) return;
  const auto* more_modules = "Install the kernel's extra modules, such as the package kernel-modules-extra";
  if (result.status == lacks_netem) {
    throw Error(
        "cannot delay packets: the kernel that it runs on has no netem (sch_netem, with sch_htb)",
        fmt::format("{}, or use a VM whose kernel has it. 'cut' and 'loss' work without.", more_modules));
  }
  if (result.status == lacks_filters) {
    throw Error("cannot filter packets: the kernel that it runs on lacks sch_ingress or cls_bpf",
                fmt::format("{}.", more_modules));
  }
  const auto said = masked(trim(result.err)).substr(0, 2000);
  if (result.status == has_other_queue) {
    throw Error(fmt::format("cannot delay packets: {}", said),
                "vprov does not replace it. Remove it in the guest: tc qdisc del dev CARD root");
  }
  if (said.find("exec format error") != std::string::npos) {
    throw Error("network faults need a machine of this workstation's architecture",
                "Leave this machine out of both sides. --from names the other side.");
  }
  throw Error(fmt::format("cannot set its network faults: {}",
                          said.empty() ? fmt::format("exit status {}", result.status) : said));
}

void apply_in_guest(Guest& guest, const NetworkIdentity& machine, const std::vector<FaultyLink>& links,
                    Task& task) {
  const auto input = join(helper_arguments(machine, links), " ") + "\n" + read_file(helper_file());
  check_helper_result(guest.capture(helper_runner({}), As::root, input, task.stop()));
}

}  // namespace vprov::faults
