// agent init DISK_ID new|held|old, agent wipe DISK_ID, agent serve, agent set-up, agent shut-down. See
// agent.h.
#include <err.h>
#include <unistd.h>

#include "agent.h"

int main(int count, char** words) {
  using namespace vprov::agent;
  const Fields arguments(words + 1, words + count);
  const auto command = arguments.empty() ? "" : arguments[0];
  if (command == "init" && arguments.size() == 3) {
    if (arguments[2] == "held") await_first_exec();
    init(arguments[1], arguments[2] != "old");
  } else if (command == "wipe" && arguments.size() == 2) {
    wipe(arguments[1]);
  } else if (command == "serve") {
    enter_machine();
    serve();
  } else if (command == "set-up") {
    const auto fields = unpack(read_all(STDIN_FILENO));
    set_up_machine(fields);
    set_up_network(fields);
  } else if (command == "shut-down") {
    shut_down();
  } else {
    ::errx(2, "vprov runs this program in its pods");
  }
}
