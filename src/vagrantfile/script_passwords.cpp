#include "vagrantfile/script_passwords.h"

#include <algorithm>
#include <cctype>
#include <vector>

#include "vagrantfile/config_secrets.h"

namespace vprov::ruby {
namespace {

constexpr std::string_view between_words = " \t\r;&|<>(){}[],\\`\"'=:";

// A run of plain characters, with what separates it from the one before.
struct ScriptWord {
  std::string_view gap;
  std::string_view text;
};

std::vector<ScriptWord> script_words(std::string_view line) {
  std::vector<ScriptWord> words;
  for (auto start = line.find_first_not_of(between_words); start != std::string_view::npos;
       start = line.find_first_not_of(between_words)) {
    const auto end = std::min(line.find_first_of(between_words, start), line.size());
    words.push_back({line.substr(0, start), line.substr(start, end - start)});
    line.remove_prefix(end);
  }
  return words;
}

bool consists_of(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == std::string_view::npos;
}

bool is_keyword(std::string_view word, std::string_view lower) {
  return std::ranges::equal(word, lower, [](unsigned char a, char b) { return std::tolower(a) == b; });
}

// The programs of a line that take a password without naming it.
struct PasswordTakers {
  explicit PasswordTakers(const std::vector<ScriptWord>& words) {
    for (const auto& [gap, text] : words) {
      chpasswd = chpasswd || text.ends_with("chpasswd");
      from_input = from_input || text == "--stdin" || text == "--password-stdin";
      after_p = after_p || text == "sshpass" || text == "login";
      joined_to_p = joined_to_p || text.starts_with("mysql") || text.starts_with("mariadb");
      after_user = after_user || text == "curl";
    }
  }

  bool chpasswd = false;
  bool from_input = false;
  bool after_p = false;
  bool joined_to_p = false;
  bool after_user = false;
};

bool is_password(const std::vector<ScriptWord>& words, std::size_t index, const PasswordTakers& takers) {
  const auto [gap, text] = words[index];
  const auto before = words[index - 1].text;
  const auto earlier = index > 1 ? words[index - 2].text : "";
  if (gap == ":" && (takers.chpasswd || (takers.after_user && (earlier == "-u" || earlier == "--user"))))
    return true;
  if (!consists_of(gap, " \t\\\"'=:") || gap.find("==") != std::string_view::npos) return false;
  if (gap.find_first_of("=:") != std::string_view::npos) {
    // Not `NAME= command`, a path in a list, or the NOPASSWD of sudoers.
    const bool is_empty = gap.starts_with("= ") || gap.find("\"\"") != std::string_view::npos ||
                          gap.find("''") != std::string_view::npos;
    return !is_empty && before.find_first_of("/$") == std::string_view::npos && before != "NOPASSWD" &&
           is_secret_name(before);
  }
  if (text.starts_with('-')) return false;
  const bool is_quoted = gap.ends_with('\'') || gap.ends_with('"');
  return (before.starts_with("--") && !before.ends_with("-stdin") && is_secret_name(before)) ||
         (before == "-p" && (takers.after_p || (takers.joined_to_p && !gap.starts_with(' ')))) ||
         (takers.from_input && (before == "echo" || (earlier == "echo" && before.starts_with('-')))) ||
         (is_quoted && gap.starts_with(' ') &&
          (is_keyword(before, "password") ||
           (is_keyword(before, "by") && is_keyword(earlier, "identified"))));
}

// Up to the quote that closes it, or else the end of the shell's word.
std::size_t password_length(std::string_view gap, std::string_view rest) {
  const bool is_quoted = gap.ends_with('\'') || gap.ends_with('"');
  return std::min(is_quoted ? rest.find(gap.back()) : rest.find_first_of(" \t\r;|\"'"), rest.size());
}

void append_masked_line(std::string& result, std::string_view line) {
  const auto words = script_words(line);
  const PasswordTakers takers(words);
  std::size_t copied = 0;
  for (std::size_t index = 1; index < words.size(); ++index) {
    const auto [gap, text] = words[index];
    auto start = static_cast<std::size_t>(text.data() - line.data());
    if (start < copied) continue;
    if (takers.joined_to_p && text.starts_with("-p") && text.size() > 2) {
      start += 2;
    } else if (!is_password(words, index, takers)) {
      continue;
    }
    const auto opening = gap == ":" ? words[index - 1].gap : gap;  // "ann:a password"
    const auto value = line.substr(start, password_length(opening, line.substr(start)));
    // The guest fills in the first, and the others say where something is.
    if ((value.starts_with('$') && !opening.ends_with('\'')) || value.starts_with("/etc/") ||
        value.starts_with("http://") || value.starts_with("https://")) {
      continue;
    }
    result.append(line.substr(copied, start - copied)).append("*****");
    copied = start + value.size();
  }
  result += line.substr(copied);
}

}  // namespace

std::string mask_script_passwords(std::string_view script) {
  std::string result;
  for (auto end = script.find('\n'); end != std::string_view::npos; end = script.find('\n')) {
    append_masked_line(result, script.substr(0, end));
    result += '\n';
    script.remove_prefix(end + 1);
  }
  append_masked_line(result, script);
  return result;
}

}  // namespace vprov::ruby
