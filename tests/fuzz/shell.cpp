// Users' text on its way into shell code.
#include <cctype>
#include <vector>

#include "base/text.h"
#include "input.h"
#include "script/guest_path.h"
#include "script/shebang.h"
#include "sdk/container/terminal.h"
#include "sdk/ssh/arguments.h"
#include "vagrantfile/config_secrets.h"

namespace vprov::fuzz {
namespace {

bool is_letter(unsigned char c) {
  return std::isalnum(c) != 0 || c == '_';
}

// The words in `code`, with "${NAME}" as $NAME. It may hold nothing else that means something to a shell.
std::vector<std::string> words_of(std::string_view code) {
  const auto take_until = [&](std::string_view start, std::string_view end) {
    const auto at = code.find(end, start.size());
    require(code.starts_with(start) && at != std::string_view::npos);
    std::string inside(code.substr(start.size(), at - start.size()));
    code.remove_prefix(at + end.size());
    return inside;
  };
  std::vector<std::string> words(1);
  while (!code.empty()) {
    const char c = code.front();
    if (c == '\'') {
      words.back() += take_until("'", "'");
    } else if (c == '\\') {
      require(take_until("\\", "'").empty());
      words.back() += '\'';
    } else if (c == '"') {
      const auto name = take_until("\"${", "}\"");
      require(std::ranges::all_of(name, is_letter));
      words.back() += "$" + name;
    } else if (code.remove_prefix(1); c == ' ') {
      words.emplace_back();
    } else {
      require(is_letter(c) || std::string_view("~-./:,+@%").find(c) != std::string_view::npos);
      words.back() += c;
    }
  }
  return words;
}

std::string without_braces(std::string text) {
  std::erase_if(text, [](char c) { return c == '{' || c == '}'; });
  return text;
}

}  // namespace

extern "C" int fuzz_guest_path(const char* data, std::size_t size) {
  const std::string path(data, size);
  const auto words = words_of(guest_path_word(path));
  require(words.size() == 1 && without_braces(words[0]) == without_braces(path));
  return 0;
}

extern "C" int fuzz_shebang(const char* data, std::size_t size) {
  const auto text = "#!" + std::string(data, size);
  const auto line = text.substr(0, text.find('\n'));
  const auto words = words_of(interpreter_for(text));
  require(words.size() == 1 || words.size() == 2);
  for (const auto& word : words) require(word == "sh" || line.find(word) != std::string::npos);
  return 0;
}

extern "C" int fuzz_config_secrets(const char* data, std::size_t size) {
  const std::string text(data, size);
  if (text.find("s3cret") != std::string::npos) return 0;
  Json settings{{"script", text + "\npassword=s3cret\n" + text}, {"words", split(text, ' ')}};
  settings["words"].insert(settings["words"].end(), {"--token", "s3cret"});
  ruby::mask_passwords(settings);
  require(to_text(settings).find("s3cret") == std::string::npos);
  return 0;
}

extern "C" int fuzz_ssh_words(const char* data, std::size_t size) {
  const auto words = split({data, size}, ' ');
  const auto parsed = ssh::ClientArguments::parse(words);
  auto again = parsed.options;
  if (again.size() + parsed.command.size() < words.size()) again.emplace_back("--");
  again.insert(again.end(), parsed.command.begin(), parsed.command.end());
  require(again == words);
  return 0;
}

extern "C" int fuzz_exec_words(const char* data, std::size_t size) {
  const auto words = split({data, size}, ' ');
  std::optional<std::string> command;
  auto terminal = Terminal::no;
  accepts([&] { container::read_ssh_words(words, command, terminal, ""); });
  require(!command || (join(words, " ").ends_with(*command) && !command->starts_with('-')));
  return 0;
}

}  // namespace vprov::fuzz
