#include "cli/commands.h"

int main(int argc, char** argv) {
  return vprov::cli::dispatch(vprov::cli::all_commands(), {argv + 1, argv + argc});
}
