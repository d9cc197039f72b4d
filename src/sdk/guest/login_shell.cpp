#include "sdk/guest/login_shell.h"

#include <fmt/core.h>

#include "base/text.h"
#include "embedded/sdk/guest/login_shell.sh.h"
#include "embedded/sdk/guest/restore_path.sh.h"

namespace vprov {

std::string login_shell_code() {
  return fmt::format("restore_path={}\n{}", shell_quote(embedded::restore_path_sh), embedded::login_shell_sh);
}

std::vector<std::string> login_command(const std::string& shell, const std::optional<std::string>& command) {
  if (!command) {
    constexpr auto* interactive = R"sh(shell=$(command -v bash || echo sh)
export VPROV_PATH="$PATH"
eval "exec ${1:-$shell -l} -c \"\$2 exec \$shell\"")sh";
    return {"sh", "-c", interactive, "sh", shell, std::string(embedded::restore_path_sh)};
  }
  // The command leaves the list of processes, where its own `pgrep -f` would find it.
  const auto code = fmt::format(
      "{}own_pid=$$\ntrap : INT QUIT\nset -- \"$VPROV_COMMAND\"\nunset VPROV_LOGIN VPROV_COMMAND\n"
      "in_login_shell {} \"$1\"",
      login_shell_code(), shell_quote(shell));
  return {"sh", "-c", R"(VPROV_LOGIN=$1 VPROV_COMMAND=$2 exec sh -c 'eval "$VPROV_LOGIN"')",
          "sh", code, *command};
}

}  // namespace vprov
