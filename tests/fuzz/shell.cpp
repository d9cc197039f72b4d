// Users' text on its way into shell code.
#include <wordexp.h>

#include <vector>

#include "base/text.h"
#include "input.h"
#include "run/guest_path.h"
#include "run/shebang.h"

namespace vprov::fuzz {
namespace {

// What a shell makes of `code`, which must be nothing but words, and must ask for no command.
std::vector<std::string> words_of(const std::string& code) {
  wordexp_t words{};
  require(::wordexp(code.c_str(), &words, WRDE_NOCMD) == 0);
  std::vector<std::string> found(words.we_wordv, words.we_wordv + words.we_wordc);
  ::wordfree(&words);
  return found;
}

std::string without_nul(const char* data, std::size_t size) {
  std::string text(data, size);
  std::erase(text, '\0');
  return text;
}

}  // namespace

extern "C" int fuzz_guest_path(const char* data, std::size_t size) {
  const auto path = without_nul(data, size);
  const auto words = words_of(run::guest_path_word(path));
  require(words.size() <= 1);
  if (!path.empty() && path.find_first_of("~$") == std::string::npos) require(words == std::vector{path});
  return 0;
}

extern "C" int fuzz_shebang(const char* data, std::size_t size) {
  const auto text = "#!" + without_nul(data, size);
  const auto line = text.substr(0, text.find('\n'));
  const auto words = words_of(run::interpreter_for(text));
  require(words.size() == 1 || words.size() == 2);
  for (const auto& word : words) require(word == "sh" || line.find(word) != std::string::npos);
  return 0;
}

}  // namespace vprov::fuzz
