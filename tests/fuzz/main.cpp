// One program serves a group of targets. The name by which it is run picks one.
#include <dlfcn.h>
#include <err.h>

#include <cerrno>
#include <random>

#include "base/formats/bounded_json.h"
#include "input.h"

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t most);

namespace vprov::fuzz {
namespace {

void list_values(Json& value, std::vector<Json*>& values) {
  values.push_back(&value);
  if (!value.is_structured()) return;
  for (auto& member : value) list_values(member, values);
}

void change_one_value(Json& document, std::minstd_rand& random) {
  static const auto oddities =
      Json::parse(R"([null, true, "", [], {}, [[]], [null], 0, -1, 0.5, 1e300, 2147483648,
                                               9223372036854775807, -9223372036854775808])");
  std::vector<Json*> values;
  list_values(document, values);
  auto& value = *values[random() % values.size()];
  if (value.is_string() && random() % 4 != 0) {
    auto& text = value.get_ref<std::string&>();
    const auto size = text.size();
    text.resize(size + 32);
    text.resize(LLVMFuzzerMutate(text.data(), size, text.size()));
  } else if (value.is_structured() && !value.empty() && random() % 4 != 0) {
    value.erase(std::next(value.begin(), static_cast<std::ptrdiff_t>(random() % value.size())));
  } else {
    value = random() % 3 == 0 ? *values[random() % values.size()] : oddities[random() % oddities.size()];
  }
}

}  // namespace

// JSON is mostly changed value by value, since nearly every change of a byte ends at the syntax.
extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t most,
                                               unsigned seed) {
  std::minstd_rand random(seed);
  const std::string_view text(data, size);
  Json document;
  if (!text.starts_with('{') || random() % 8 == 0 || !accepts([&] { document = parse_json_output(text); }))
    return LLVMFuzzerMutate(data, size, most);
  change_one_value(document, random);
  return to_text(document).copy(data, most);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static auto* const target = reinterpret_cast<int (*)(const char*, std::size_t)>(
      ::dlsym(RTLD_DEFAULT, program_invocation_short_name));
  if (target == nullptr) ::errx(2, "run it through one of the links in bin/");
  return target(data, size);
}

}  // namespace vprov::fuzz
