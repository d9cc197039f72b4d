// The parsers in Ruby, and the C++ behind them. mrblib.rb has the checks, and any exception is a finding.
#include <filesystem>

#include "ruby/interpreter.h"
#include "vagrantfile/config_secrets.h"

namespace vprov::fuzz {
namespace {

int check_in_ruby(const char* method, const char* data, std::size_t size) {
  static auto* const interpreter = [] {
    auto* fresh = new ruby::Interpreter;
    fresh->define("secret_name?", [](const Json& arguments) -> Json {
      return ruby::is_secret_name(arguments.at(0).get<std::string>());
    });
    const auto checks = std::filesystem::path(__FILE__).replace_extension(".rb");
    fresh->call("Vprov::Program", "run", Json::array({checks.string(), Json::array()}));
    return fresh;
  }();
  interpreter->call("Checks", method, Json::array({std::string(data, size)}));
  return 0;
}

}  // namespace

extern "C" int fuzz_strings(const char* data, std::size_t size) {
  return check_in_ruby("strings", data, size);
}

extern "C" int fuzz_csv(const char* data, std::size_t size) {
  return check_in_ruby("csv", data, size);
}

extern "C" int fuzz_yaml(const char* data, std::size_t size) {
  return check_in_ruby("yaml", data, size);
}

extern "C" int fuzz_erb(const char* data, std::size_t size) {
  return check_in_ruby("erb", data, size);
}

extern "C" int fuzz_salt_output(const char* data, std::size_t size) {
  return check_in_ruby("salt_output", data, size);
}

extern "C" int fuzz_chef_output(const char* data, std::size_t size) {
  return check_in_ruby("chef_output", data, size);
}

extern "C" int fuzz_salt_master(const char* data, std::size_t size) {
  return check_in_ruby("salt_master", data, size);
}

extern "C" int fuzz_salt_pillar(const char* data, std::size_t size) {
  return check_in_ruby("salt_pillar", data, size);
}

extern "C" int fuzz_guest_file(const char* data, std::size_t size) {
  return check_in_ruby("guest_file", data, size);
}

extern "C" int fuzz_ansible_value(const char* data, std::size_t size) {
  return check_in_ruby("ansible_value", data, size);
}

}  // namespace vprov::fuzz
