#include <malloc.h>

#include "cli/commands.h"

int main(int argc, char** argv) {
  // A large project frees millions of small blocks, and glibc's fast bins would hand them out again
  // scattered.
  ::mallopt(M_MXFAST, 0);
  return vprov::cli::dispatch(vprov::cli::all_commands(), {argv + 1, argv + argc});
}
