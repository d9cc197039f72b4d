#include "sdk/guest.h"

#include <fmt/core.h>

#include <sstream>

#include "base/error.h"
#include "base/masking/secrets.h"
#include "base/text.h"

namespace vprov {

Captured Guest::capture(const std::string& script, As who, const std::string& input,
                        const std::stop_token& stop) {
  constexpr std::size_t most_bytes = 64 << 20;
  Captured result;
  std::istringstream stream(input);
  const auto bounded = [&, keep = result.sink()](Stream from, std::string_view bytes) {
    if (result.out.size() + result.err.size() > most_bytes) {
      throw Error("the guest answered with over 64 MiB");
    }
    keep(from, bytes);
  };
  result.status = execute(script, who, {input.empty() ? nullptr : &stream, bounded, stop});
  return result;
}

std::string Guest::require(std::string_view purpose, const std::string& script, As who,
                           const std::string& input, const std::stop_token& stop) {
  auto result = capture(script, who, input, stop);
  if (result.status == 0) return std::move(result.out);
  const auto said = masked(trim(result.err.empty() ? result.out : result.err)).substr(0, 2000);
  throw ScriptFailed(fmt::format("cannot {}: {}", purpose,
                                 said.empty() ? fmt::format("exit status {}", result.status) : said));
}

}  // namespace vprov
