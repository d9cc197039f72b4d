#include "base/masking/masker.h"

#include <algorithm>
#include <functional>
#include <mutex>
#include <optional>

#include "base/error.h"
#include "base/formats/bounded_json.h"
#include "base/masking/encodings.h"
#include "base/text.h"

namespace vprov {
namespace {

// Shorter pieces of a secret are common words. A secret that is this short as a whole is still hidden.
constexpr std::size_t shortest_piece = 4;
constexpr std::size_t shortest_json_string = 6;
constexpr std::size_t shortest_assigned = 8;
// A longer secret is hidden as several.
constexpr std::size_t longest_piece = 1024;
// Encodings multiply the pieces, of which a large JSON output may have a million.
constexpr std::size_t most_with_encodings = 100'000;
constexpr std::string_view stars = "*****";

std::optional<Json> as_json(std::string_view secret) {
  if (secret.find_first_of("{[\"") != 0) return std::nullopt;
  try {
    return parse_json_output(secret);
  } catch (const Error&) {
    return std::nullopt;
  }
}

void for_each_scalar(const Json& value, const std::function<void(const std::string&)>& take) {
  if (!value.is_structured()) return take(value.is_string() ? value.get<std::string>() : value.dump());
  for (const auto& member : value) for_each_scalar(member, take);
}

// Of NAME=value, which a script reads with `.` or `cut`.
std::string_view assigned_value(std::string_view line) {
  const auto sign = line.find('=');
  return sign == std::string_view::npos ? std::string_view() : trim(line.substr(sign + 1));
}

std::size_t start_of(std::string_view text) {
  const std::size_t second = text.size() > 1 ? static_cast<unsigned char>(text[1]) : 0;
  return std::size_t{static_cast<unsigned char>(text[0])} << 8U | second;
}

// The length of the sequence that `text` starts with, if that sets a colour or, as grep's does, ends a line.
std::size_t colour_length(std::string_view text) {
  if (!text.starts_with("\033[")) return 0;
  const auto last = text.find_first_not_of("0123456789;", 2);
  return last != std::string_view::npos && (text[last] == 'm' || text[last] == 'K') ? last + 1 : 0;
}

std::string without_colours(std::string_view text) {
  if (text.find('\033') == std::string_view::npos) return std::string(text);
  std::string plain;
  while (!text.empty()) {
    const auto length = colour_length(text);
    if (length == 0) plain += text[0];
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return plain;
}

}  // namespace

void Masker::add(std::string_view secret) {
  const auto plain = without_colours(secret);
  secret = trim(plain);
  const auto json = as_json(secret);
  const std::lock_guard lock(mutex_);
  const auto add_encoded = [&](std::string_view text) {
    if (secrets_.size() > most_with_encodings) return;
    for (const auto& form : encoded_forms(text, WrappedLines::all)) add_exactly(form);
  };
  add_exactly(secret);
  add_encoded(secret);
  if (json) {
    // Its keys are no secret, and hiding them would garble everything else.
    for_each_scalar(*json, [&](const std::string& text) {
      add_pieces(text, shortest_json_string);
      add_encoded(text);
    });
  } else {
    add_pieces(secret, shortest_piece);
  }
}

bool Masker::empty() const {
  const std::shared_lock lock(mutex_);
  return secrets_.empty();
}

std::string Masker::mask(std::string_view text) const {
  const std::shared_lock lock(mutex_);
  if (secrets_.empty()) return std::string(text);
  const auto plain = without_colours(text);
  std::string result;
  std::size_t hidden_until = 0;
  for (std::size_t at = 0; !text.empty();) {
    const auto colour = text[0] == '\033' ? colour_length(text) : 0;
    if (colour > 0) {
      result += text.substr(0, colour);
      text.remove_prefix(colour);
      continue;
    }
    const auto length = match_at(std::string_view(plain).substr(at));
    if (at >= hidden_until) result += length > 0 ? stars : text.substr(0, 1);
    hidden_until = std::max(hidden_until, at + length);
    text.remove_prefix(1);
    ++at;
  }
  return result;
}

std::size_t Masker::safe_length(std::string_view text) const {
  const std::shared_lock lock(mutex_);
  if (secrets_.empty()) return text.size();
  const auto decidable = text.size() - std::min(text.size(), longest_piece);
  std::size_t end = decidable;
  for (auto at = decidable - std::min(decidable, longest_piece); at < decidable; ++at) {
    end = std::max(end, at + match_at(text.substr(at)));
  }
  return end;
}

std::size_t Masker::start_of_unfinished(std::string_view text) const {
  const std::shared_lock lock(mutex_);
  for (auto end = text.substr(text.size() - std::min(text.size(), longest_piece)); !end.empty();
       end.remove_prefix(1)) {
    const auto next = secrets_.upper_bound(end);
    if (next != secrets_.end() && next->starts_with(end)) return text.size() - end.size();
  }
  return text.size();
}

void Masker::add_pieces(std::string_view secret, std::size_t shortest) {
  if (secret.size() < shortest) return;
  for (const auto* cuts : {"\r\n", "\r\n\t'\"\\#"}) {
    for (std::size_t at = 0; at < secret.size();) {
      const auto end = std::min(secret.find_first_of(cuts, at), secret.size());
      if (const auto piece = trim(secret.substr(at, end - at)); piece.size() >= shortest_piece) {
        add_exactly(piece);
        if (const auto value = assigned_value(piece); value.size() >= shortest_assigned) add_exactly(value);
      }
      at = end + 1;
    }
  }
}

void Masker::add_exactly(std::string_view secret) {
  for (std::size_t at = 0; at < secret.size(); at += longest_piece) {
    // The last piece overlaps the one before, so that it is not short.
    const auto piece =
        secret.substr(std::min(at, secret.size() - std::min(secret.size(), longest_piece)), longest_piece);
    secrets_.emplace(piece);
    const std::size_t seconds = piece.size() == 1 ? 256 : 1;  // Any byte may follow a secret of one.
    for (std::size_t second = 0; second < seconds; ++second) starts_.set(start_of(piece) + second);
  }
}

// Any secret that `text` starts with also starts the last secret that sorts before `text`.
std::size_t Masker::match_at(std::string_view text) const {
  if (!starts_[start_of(text)]) return 0;
  for (auto after = secrets_.upper_bound(text); after != secrets_.begin();
       after = secrets_.upper_bound(text)) {
    const auto& before = *std::prev(after);
    if (text.starts_with(before)) return before.size();
    text = {text.begin(), std::ranges::mismatch(text, before).in1};
  }
  return 0;
}

std::string mask_url_passwords(std::string text) {
  std::string result;
  std::string_view rest = text;
  for (auto scheme = rest.find("://"); scheme != std::string_view::npos; scheme = rest.find("://")) {
    result += rest.substr(0, scheme + 3);
    rest.remove_prefix(scheme + 3);
    const auto authority = rest.substr(0, rest.find_first_of("/ \t\r\n\""));
    const auto colon = authority.find(':');
    const auto sign = authority.rfind('@');
    if (sign == std::string_view::npos || colon >= sign) continue;
    result.append(rest.substr(0, colon + 1)).append(stars);
    rest.remove_prefix(sign);
  }
  if (result.empty()) return text;
  return result.append(rest);
}

}  // namespace vprov
