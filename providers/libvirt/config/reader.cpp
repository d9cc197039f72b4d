#include "config/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/formats/mac.h"
#include "base/text.h"

namespace vprov::libvirt {
namespace {

// 0 if `text` is no size.
std::uint64_t bytes_in(const std::string& text, std::uint64_t bare_unit) {
  double amount = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), amount).ptr;
  const auto suffix = lower_case(trim(end));
  auto unit = static_cast<double>(bare_unit);
  if (!suffix.empty()) {
    const auto power = std::string_view("bkmgt").find(suffix[0]);
    if (power == std::string_view::npos || !is_among(suffix.substr(1), {"", "b", "ib"})) return 0;
    unit = std::pow(1024, power);
  }
  const double bytes = amount * unit;
  return bytes >= 1 && bytes < 0x1p62 ? static_cast<std::uint64_t>(bytes) : 0;
}

}  // namespace

bool is_among(const std::string& name, const Names& names) {
  return std::ranges::find(names, name) != names.end();
}

Reader::Reader(Settings settings, Findings& findings, std::string prefix)
    : settings_(std::move(settings)), findings_(findings), prefix_(std::move(prefix)) {}

const Setting* Reader::take(const std::string& name) {
  asked_values_.push_back(name);
  if (!prefix_.empty()) asked_values_.push_back(prefix_ + name);
  return scoped().find(name);
}

void Reader::skip(const Names& names) {
  for (const auto& name : names) take(name);
}

std::string Reader::text(const std::string& name, std::string otherwise) {
  take(name);
  return scoped().text(name, std::move(otherwise));
}

std::string Reader::required(const std::string& name) {
  if (scoped().find(name) == nullptr) error(name, fmt::format("the option '{}' is missing", name), "Add it.");
  return text(name);
}

std::string Reader::choice(const std::string& name, const Names& choices, std::string otherwise) {
  auto value = text(name, otherwise);
  if (value == otherwise || is_among(value, choices)) return value;
  error(name, fmt::format("'{}' cannot be '{}'", name, value),
        suggest(value, choices, fmt::format("Choose one of: {}.", join(choices))));
  return otherwise;
}

Names Reader::texts(const std::string& name) {
  take(name);
  return scoped().texts(name);
}

bool Reader::flag(const std::string& name, bool otherwise) {
  take(name);
  return scoped().flag(name, otherwise);
}

int Reader::number(const std::string& name, int otherwise, int most) {
  const auto* setting = take(name);
  if (setting == nullptr) return otherwise;
  findings_.attempt([&] {
    const auto value = setting->integer();
    if (value < 1) throw Error(setting->where, fmt::format("'{}' must be at least 1, not {}", name, value));
    if (value > most) {
      throw Error(setting->where, fmt::format("'{}' must be at most {}, not {}", name, most, value));
    }
    otherwise = static_cast<int>(value);
  });
  return otherwise;
}

std::string Reader::mac(const std::string& name) {
  const auto written = text(name);
  if (written.empty() || written == "auto") return {};
  const auto digits = lower_case(replace_all(replace_all(written, ":", ""), "-", ""));
  if (digits.size() != 12 || digits.find_first_not_of("0123456789abcdef") != std::string::npos) {
    error(name, fmt::format("'{}' is not a MAC address", written), "Write it like \"52:54:00:12:34:56\".");
    return {};
  }
  return mac_from_digits(digits);
}

std::string Reader::xml_name(const std::string& name, std::string word) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  if (std::ranges::all_of(word, is_plain)) return word;
  error(name, fmt::format("'{}' cannot be a name in libvirt's XML", word),
        "Use letters, digits, '_' and '-'.");
  return {};
}

std::uint64_t Reader::size(const std::string& name, std::uint64_t unit, std::uint64_t otherwise) {
  const auto written = text(name);
  if (written.empty()) return otherwise;
  if (const auto bytes = bytes_in(written, unit)) return bytes;
  error(name, fmt::format("'{}' is not a size", written), "Write it like \"20G\" or \"512M\".");
  return otherwise;
}

std::vector<Call> Reader::take_calls(const std::string& name) {
  asked_calls_.push_back(name);
  std::vector<Call> calls;
  std::ranges::copy_if(settings_.calls, std::back_inserter(calls),
                       [&](const Call& call) { return call.name == name; });
  return calls;
}

Reader Reader::keywords_of(const Call& call) const {
  Settings keywords{.where = call.where};
  // A hash in a variable arrives as the last argument.
  const bool in_hash = call.keywords.empty() && !call.arguments.empty() && call.arguments.back().is_object();
  for (const auto& item : (in_hash ? call.arguments.back() : call.keywords).items()) {
    if (!item.value().is_null()) keywords.values.push_back({item.key(), item.value(), call.where});
  }
  return {std::move(keywords), findings_};
}

Location Reader::where(const std::string& name) const {
  return scoped().where(name);
}

void Reader::error(const std::string& name, std::string what, std::string hint) {
  findings_.error({std::move(what), where(name), std::move(hint)});
}

void Reader::notice(const std::string& name, std::string what, std::string hint) {
  findings_.notice({std::move(what), where(name), std::move(hint)});
}

std::vector<Setting> Reader::rest() const {
  std::vector<Setting> unread;
  const auto consider = [&](const std::string& name, const Location& where, const Names& asked) {
    const bool foreign = name.find("__") != std::string::npos && !name.starts_with("libvirt__") &&
                         !name.starts_with("virtualbox__");
    if (!foreign && !is_among(name, asked)) unread.push_back({name, nullptr, where});
  };
  for (const auto& value : settings_.values) consider(value.name, value.where, asked_values_);
  for (const auto& call : settings_.calls) {
    const bool only_reads =
        call.arguments.empty() && call.keywords.empty() && is_among(call.name, asked_values_);
    if (!only_reads) consider(call.name, call.where, asked_calls_);
  }
  return unread;
}

Names Reader::asked() const {
  auto names = asked_values_;
  names.insert(names.end(), asked_calls_.begin(), asked_calls_.end());
  return names;
}

void Reader::report_rest(const std::string& noun) {
  for (const auto& setting : rest()) {
    findings_.notice({fmt::format("'{}' has no effect on libvirt as an {}", setting.name, noun),
                      setting.where, suggest(setting.name, asked_values_)});
  }
}

}  // namespace vprov::libvirt
