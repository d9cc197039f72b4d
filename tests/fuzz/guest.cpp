// What comes back from a guest.
#include <array>

#include "base/formats/bounded_json.h"
#include "base/masking/masker.h"
#include "base/paths.h"
#include "base/text.h"
#include "doubles.h"
#include "events/event.h"
#include "input.h"
#include "script/result_reader.h"
#include "sdk/container/systemd.h"
#include "sdk/folders/copy/guest_listing.h"
#include "sdk/guest/hibernation.h"
#include "sdk/guest/identity.h"
#include "sdk/guest/setup.h"
#include "sdk/ssh/marks.h"
#include "steps/expansions.h"
#include "steps/step_log.h"
#include "ui/style.h"

namespace vprov::fuzz {
namespace {

bool has_only_colours(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto rest = text.substr(at);
    if (rest.starts_with("\033[")) {
      at = text.find_first_not_of("0123456789;", at + 2);
      if (at == std::string_view::npos || text[at] != 'm') return false;
    } else if (rest[0] != '\t' && rest[0] != '\n') {
      if (rest < " " || rest[0] == '\x7F' || (rest >= "\xC2\x80" && rest < "\xC2\xA0")) return false;
    }
  }
  return true;
}

struct LineCollector : Listener {
  void on(const Event& event) override { lines.push_back(event.text); }
  std::vector<std::string> lines;
};

}  // namespace

extern "C" int fuzz_setup_reports(const char* data, std::size_t size) {
  Parrot guest({data, size});
  SilentTask task;
  const GuestSetup setup{.user = "vagrant",
                         .nics = {{.mac = "52:54:00:00:00:01", .dhcp = true}},
                         .mounts = {{.tag = "tag", .path = "/vagrant"}}};
  accepts([&] { set_up_guest(guest, setup, task); });
  return 0;
}

extern "C" int fuzz_result_reader(const char* data, std::size_t size) {
  Input input(data, size);
  require_same_in_pieces(input.byte(), [&](std::size_t piece) {
    std::string printed;
    ResultReader reader("MAM", [&](Stream, std::string_view bytes) { printed += bytes; });
    const bool whole = accepts(
        [&] { in_pieces(input.rest(), piece, [&](auto bytes) { reader.take(Stream::out, bytes); }); });
    reader.give_up();
    const auto result = reader.result();
    for (const auto& [name, bytes] : result.outputs) {
      require(name != ".." && name.find('/') == std::string::npos);
    }
    return std::tuple(whole, printed, result.status, result.outputs);
  });
  return 0;
}

extern "C" int fuzz_ssh_marks(const char* data, std::size_t size) {
  Input input(data, size);
  const auto stream = input.byte() % 2 == 0 ? Stream::out : Stream::err;
  // Standard output has just one mark, so a second one is the script's own and is not looked for.
  const auto bytes = input.rest();
  const auto end = stream == Stream::out ? bytes.find("\036tok", bytes.find("\036tok") + 1) : bytes.size();
  require_same_in_pieces(input.byte(), [&](std::size_t piece) {
    std::string passed;
    ssh::MarkFilter filter("tok", [&](Stream, std::string_view part) { passed += part; });
    in_pieces(bytes.substr(0, end), piece, [&](auto part) { filter.take(stream, part); });
    filter.finish();
    return std::tuple(passed, filter.script_started(), filter.script_returned_255());
  });
  return 0;
}

extern "C" int fuzz_json_output(const char* data, std::size_t size) {
  const std::string_view text(data, size);
  accepts([&] {
    const auto ours = parse_json_output(text);
    require(ours == Json::parse(text));
  });
  return 0;
}

extern "C" int fuzz_masker(const char* data, std::size_t size) {
  Input input(data, size);
  const std::array secrets{input.line(), input.line(), input.line()};
  Masker masker;
  for (const auto& secret : secrets) masker.add(secret);
  const auto masked = masker.mask(input.rest());
  require(mask_url_passwords(mask_url_passwords(masked)) == mask_url_passwords(masked));
  require(masker.safe_length(input.rest()) <= input.rest().size());
  for (const auto& secret : secrets) {
    if (trim(secret).empty() || secret.find_first_of("*\033") != std::string::npos) continue;
    require(masked.find(secret) == std::string::npos);
  }
  return 0;
}

extern "C" int fuzz_expansions(const char* data, std::size_t size) {
  const std::string text(data, size);
  const auto forms = expanded_forms(text);
  for (const auto& form : forms) require(form.size() > 1 && form.size() <= size);
  if (size > 1 && text.find_first_of("$`\\") == std::string::npos) require(forms == std::set{text});
  for (const auto& word : shell_words(text)) require(!word.empty() && word.size() <= size);
  return 0;
}

extern "C" int fuzz_guest_listing(const char* data, std::size_t size) {
  accepts([&] {
    for (const auto& [name, state] : GuestListing::parse({data, size}).files) {
      require(fs::path(name).is_relative() && fs::path(name).lexically_normal() == name &&
              !lies_in(name, ".."));
      require(state.mode <= ACCESSPERMS && !state.stamp.empty());
    }
  });
  return 0;
}

extern "C" int fuzz_terminal(const char* data, std::size_t size) {
  require(has_only_colours(ui::Style(stdout, true).harmless({data, size})));
  require(ui::Style(stdout, false).harmless({data, size}).find('\033') == std::string::npos);
  return 0;
}

extern "C" int fuzz_guest_answers(const char* data, std::size_t size) {
  Parrot guest({data, size});
  SilentTask task;
  require(release_folders(guest, task).programs.size() < 250);
  require(forget_identity(guest, HostKeys::stay, "", task).host_keys.size() <= 3);
  const Instance impatient{.spec = {.vm = {.values = {{"boot_timeout", 0}}}}};
  const bool is_ready = accepts([&] { container::await_systemd(impatient, {}, guest, task); });
  require(is_ready || !trim({data, size}).empty());
  return 0;
}

extern "C" int fuzz_step_log(const char* data, std::size_t size) {
  Input input(data, size);
  require_same_in_pieces(input.byte(), [&](std::size_t piece) {
    LineCollector collector;
    StepLog log(collector, {}, {});
    in_pieces(input.rest(), piece, [&](auto bytes) { log.write(bytes); });
    log.flush();
    require(join(collector.lines).find_first_of("\r\n") == std::string::npos);
    return collector.lines;
  });
  return 0;
}

}  // namespace vprov::fuzz
