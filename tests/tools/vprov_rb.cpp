// Runs a Ruby file in vprov's interpreter, as `ruby FILE ARGUMENTS...` would.

#include <cstdio>
#include <vector>

#include "ruby/interpreter.h"

int main(int argc, char** argv) {
  if (argc < 2) {
    std::fputs("usage: vprov_rb FILE [ARGUMENT...]\n", stderr);
    return 2;
  }
  try {
    vprov::ruby::Interpreter ruby;
    const std::vector<std::string> arguments(argv + 2, argv + argc);
    return ruby.call("Vprov::Program", "run", vprov::Json::array({argv[1], arguments})).get<int>();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
