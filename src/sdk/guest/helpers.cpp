#include "sdk/guest/helpers.h"

#include <fmt/core.h>

#include "base/formats/architecture.h"
#include "base/text.h"
#include "embedded/sdk/guest/run_helper.sh.h"

namespace vprov {

std::string helper_runner(const std::string& arguments, std::optional<std::uintmax_t> size) {
  return fmt::format("architecture={} size={}\n{}\n{}", host_machine_name(),
                     size ? std::to_string(*size) : "",
                     arguments.empty() ? "read -r arguments" : "arguments=" + shell_quote(arguments),
                     embedded::run_helper_sh);
}

}  // namespace vprov
