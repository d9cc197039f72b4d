#include "run/masker.h"

#include <mutex>

#include "base/json.h"
#include "base/text.h"

namespace vprov::run {
namespace {

constexpr std::size_t start_length = 4;
// Shorter pieces of a secret are common words. A secret that is this short as a whole is still hidden.
constexpr std::size_t shortest_piece = 4;
constexpr std::size_t shortest_json_string = 6;
// A longer secret is hidden as several.
constexpr std::size_t longest_piece = 1024;

std::vector<std::string> strings_in(std::string_view json) {
  std::vector<std::string> strings;
  const auto collect = [&](int, Json::parse_event_t event, Json& value) {
    if (event == Json::parse_event_t::value && !value.is_structured()) {
      strings.push_back(value.is_string() ? value.get<std::string>() : value.dump());
    }
    return event != Json::parse_event_t::value;
  };
  [[maybe_unused]] const auto skeleton = Json::parse(json, collect, false);
  return strings;
}

}  // namespace

void Masker::add(std::string_view secret) {
  secret = trim(secret);
  const std::lock_guard lock(mutex_);
  add_exactly(secret);
  if (secret.find_first_of("{[\"") == 0 && Json::accept(secret)) {
    // Its keys are no secret, and hiding them would garble everything else.
    for (const auto& text : strings_in(secret)) add_pieces(text, shortest_json_string);
  } else {
    add_pieces(secret, shortest_piece);
  }
}

std::string Masker::mask(std::string_view text) const {
  const std::shared_lock lock(mutex_);
  if (by_start_.empty()) return std::string(text);
  std::string masked;
  std::size_t hidden_until = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto length = match_at(text.substr(at));
    if (at >= hidden_until) masked += length > 0 ? "*****" : text.substr(at, 1);
    hidden_until = std::max(hidden_until, at + length);
  }
  return masked;
}

std::size_t Masker::safe_length(std::string_view text) const {
  const std::shared_lock lock(mutex_);
  if (by_start_.empty()) return text.size();
  const auto decidable = text.size() - std::min(text.size(), longest_piece);
  std::size_t end = decidable;
  for (auto at = decidable - std::min(decidable, longest_piece); at < decidable; ++at) {
    end = std::max(end, at + match_at(text.substr(at)));
  }
  return end;
}

void Masker::add_pieces(std::string_view secret, std::size_t shortest) {
  if (secret.size() < shortest) return;
  for (const auto* cuts : {"\r\n", "\r\n\t'\"\\"}) {
    for (std::size_t at = 0; at < secret.size();) {
      const auto end = std::min(secret.find_first_of(cuts, at), secret.size());
      if (const auto piece = trim(secret.substr(at, end - at)); piece.size() >= shortest_piece)
        add_exactly(piece);
      at = end + 1;
    }
  }
}

void Masker::add_exactly(std::string_view secret) {
  for (std::size_t at = 0; at < secret.size(); at += longest_piece) {
    // The last piece overlaps the one before, so that it is not short.
    const auto piece =
        secret.substr(std::min(at, secret.size() - std::min(secret.size(), longest_piece)), longest_piece);
    by_start_[std::string(piece.substr(0, start_length))].emplace(piece);
  }
}

std::size_t Masker::match_at(std::string_view text) const {
  std::size_t longest = 0;
  for (std::size_t length = 1; length <= std::min(start_length, text.size()); ++length) {
    const auto found = by_start_.find(std::string(text.substr(0, length)));
    if (found == by_start_.end()) continue;
    for (const auto& secret : found->second) {
      if (text.starts_with(secret)) longest = std::max(longest, secret.size());
    }
  }
  return longest;
}

}  // namespace vprov::run
