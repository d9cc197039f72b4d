#include "agent/agent.h"
#include "base/formats/bounded_json.h"
#include "base/text.h"
#include "config/kubeconfig.h"
#include "config/pod_settings.h"
#include "config/pod_status.h"
#include "config/quantity.h"
#include "config/watch_reader.h"
#include "doubles.h"
#include "input.h"
#include "net_helper/netlink.h"

// In place of agent/files.cpp: every file holds the input.
namespace vprov::agent {
namespace {
std::string every_file;
}

std::string read_text(const std::string& /*path*/) {
  return every_file;
}

void check(long result, const std::string& /*action*/) {
  fuzz::require(result >= 0);
}

}  // namespace vprov::agent

namespace vprov::fuzz {

extern "C" int fuzz_kubeconfig(const char* data, std::size_t size) {
  accepts([&] {
    const auto context = kubernetes::load_context({file_with({data, size})}, "");
    require(!context.name_space.empty() && !context.server.ends_with('/'));
  });
  return 0;
}

// What is wrong with them is a finding, never an exception.
extern "C" int fuzz_pod_settings(const char* data, std::size_t size) {
  Input input(data, size);
  MachineSpec spec{.name = input.line(), .provider = "kubernetes", .vm = {.values = {{"box", "a/b"}}}};
  spec.providers["kubernetes"].values = {{"namespace", input.line()}, {"storage", input.line()}};
  spec.networks = {{"private_network", {.values = {{"ip", input.line()}, {"netmask", input.line()}}}}};
  for (const auto& line : split(input.rest(), '\n')) {
    spec.providers["virtualbox"].calls.push_back({"customize", Json::array({split(line, ' ')})});
  }
  Findings findings;
  kubernetes::read_pod_settings(spec, findings);
  return 0;
}

extern "C" int fuzz_pod_status(const char* data, std::size_t size) {
  accepts([&] {
    const auto status = kubernetes::status_of(parse_json_output({data, size}));
    require(status.state != kubernetes::PodStatus::State::files_are_gone ||
            status.reason.ends_with("its files are gone"));
  });
  return 0;
}

extern "C" int fuzz_watch_events(const char* data, std::size_t size) {
  Input input(data, size);
  require_same_in_pieces(input.byte(), [&](std::size_t piece) {
    kubernetes::WatchReader reader;
    std::vector<Json> events;
    const auto take = [&](const Json& event) {
      require(event.at("type").is_string());
      kubernetes::status_of(events.emplace_back(event).at("object"));
    };
    const bool is_sound =
        accepts([&] { in_pieces(input.rest(), piece, [&](auto bytes) { reader.feed(bytes, take); }); });
    return std::pair(events, is_sound);
  });
  return 0;
}

extern "C" int fuzz_agent_fields(const char* data, std::size_t size) {
  const auto fields = agent::unpack({data, size});
  require(fields == split({data, size}, '\0') && agent::unpack(agent::pack(fields)) == fields);
  return 0;
}

extern "C" int fuzz_agent_accounts(const char* data, std::size_t size) {
  Input input(data, size);
  const auto name = input.line();
  const auto own_line = "\nsomeone:x:7:8::/home:sh\n";
  agent::every_file = input.rest() + own_line;
  agent::find_account(name);
  agent::find_group(name);
  if (input.rest().find("someone") != std::string::npos) return 0;
  require(agent::find_account("someone").value().gid == 8 && agent::find_group("someone") == 7U);
  return 0;
}

extern "C" int fuzz_netlink_attributes(const char* data, std::size_t size) {
  const std::string_view bytes(data, size);
  require(net_helper::find_attribute(bytes, 1).size() <= size);
  require(net_helper::find_attribute(net_helper::attribute(2, bytes) + net_helper::attribute(1, bytes), 1) ==
          bytes);
  return 0;
}

extern "C" int fuzz_quantity(const char* data, std::size_t size) {
  require(kubernetes::parse_quantity({data, size}).value_or(0) >= 0);
  return 0;
}

extern "C" int fuzz_agent_frames(const char* data, std::size_t size) {
  Input input(data, size);
  require_same_in_pieces(input.byte(), [&](std::size_t piece) {
    agent::FrameReader reader;
    std::string whole;
    in_pieces(input.rest(), piece, [&](auto bytes) {
      reader.feed(bytes);
      while (const auto frame = reader.next()) whole += agent::encode(frame->kind, frame->payload);
    });
    require(std::string_view(input.rest()).starts_with(whole));
    return whole;
  });
  return 0;
}

}  // namespace vprov::fuzz
