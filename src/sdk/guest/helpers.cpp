#include "sdk/guest/helpers.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include "base/text.h"
#include "embedded/sdk/guest/run_helper.sh.h"

namespace vprov {

std::string helper_runner(const std::string& arguments, std::optional<std::uintmax_t> size) {
  utsname host{};
  ::uname(&host);
  return fmt::format("architecture={} size={}\n{}\n{}", static_cast<const char*>(host.machine),
                     size ? std::to_string(*size) : "",
                     arguments.empty() ? "read -r arguments" : "arguments=" + shell_quote(arguments),
                     embedded::run_helper_sh);
}

}  // namespace vprov
