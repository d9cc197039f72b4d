#pragma once

#include <bitset>
#include <set>
#include <shared_mutex>
#include <string>
#include <string_view>

namespace vprov {

// Hides the secrets that it has been told of. Any thread may use it.
class Masker {
 public:
  // Also hides the pieces into which line breaks, `set -x`, JSON and Ruby's `inspect` would cut the secret,
  // and its encoded_forms().
  void add(std::string_view secret);

  bool empty() const;

  // A secret is found even if a part of it has been coloured.
  std::string mask(std::string_view text) const;
  // How much of `text` may be masked and shown although more is to come: no secret is cut there.
  std::size_t safe_length(std::string_view text) const;
  // Where the longest end of `text` starts that more text could make a secret of.
  std::size_t start_of_unfinished(std::string_view text) const;

 private:
  void add_pieces(std::string_view secret, std::size_t shortest);
  void add_exactly(std::string_view secret);
  std::size_t match_at(std::string_view text) const;

  mutable std::shared_mutex mutex_;
  std::set<std::string, std::less<>> secrets_;
  std::bitset<1 << 16> starts_;  // Their first two bytes, which spare most searches.
};

// "ftp://ann:*****@host"
std::string mask_url_passwords(std::string text);

}  // namespace vprov
