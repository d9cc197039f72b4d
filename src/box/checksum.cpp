#include "box/checksum.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "box/document.h"

namespace vprov::box {
namespace {

struct Algorithm {
  std::string_view name;
  std::size_t digits;
};

constexpr std::array<Algorithm, 5> algorithms = {
    {{"md5", 32}, {"sha1", 40}, {"sha256", 64}, {"sha384", 96}, {"sha512", 128}}};

std::optional<std::string_view> digits_for(std::string_view file_name, std::string_view line) {
  if (line.starts_with('#')) return std::nullopt;
  // SHA256 (NAME) = DIGITS
  const auto label = fmt::format("({}) = ", file_name);
  if (const auto at = line.find(label); at != std::string_view::npos) return line.substr(at + label.size());
  // DIGITS *NAME
  const auto digits = line.substr(0, line.find_first_of(" \t"));
  auto name = trim(line.substr(digits.size()));
  if (name.starts_with('*')) name.remove_prefix(1);
  if (name.starts_with("./")) name.remove_prefix(2);
  return name == file_name ? std::optional(digits) : std::nullopt;
}

}  // namespace

Checksum Checksum::parse(std::string_view digits, std::string_view type) {
  const auto hex = lower_case(trim(digits));
  const auto name = lower_case(trim(type));
  const auto* algorithm = name.empty() ? std::ranges::find(algorithms, hex.size(), &Algorithm::digits)
                                       : std::ranges::find(algorithms, name, &Algorithm::name);
  const bool known = algorithm != algorithms.end();
  if (!known && !name.empty()) {
    throw Error(fmt::format("'{}' is not a checksum type", type), "Use md5, sha1, sha256, sha384 or sha512.");
  }
  if (!known || hex.size() != algorithm->digits || hex.find_first_not_of("0123456789abcdef") != hex.npos) {
    throw Error(fmt::format("'{}' is not a checksum", printable(digits)),
                known ? fmt::format("One of type {} has {} hex digits.", algorithm->name, algorithm->digits)
                      : "Give the hex digits of an md5, sha1, sha256, sha384 or sha512 sum.");
  }
  return {std::string(algorithm->name), hex};
}

Checksum Checksum::listed_in(std::string_view list, std::string_view file_name) {
  for (const auto& line : split(without_byte_order_mark(list), '\n')) {
    if (const auto digits = digits_for(file_name, trim(line))) return parse(*digits);
  }
  throw Error(fmt::format("the checksum file has no entry for '{}'", printable(file_name)),
              "Give the checksum file that is published beside the image, or use --checksum.");
}

}  // namespace vprov::box
