#include "base/masking/encodings.h"

#include <algorithm>
#include <cctype>

#include "base/formats/base64.h"
#include "base/formats/percent.h"
#include "base/json.h"
#include "base/text.h"

namespace vprov {
namespace {

constexpr std::size_t shortest_encoded = 6;
constexpr std::size_t longest_encoded = 64 << 10;

void add_base64_forms(const std::string& secret, WrappedLines lines, std::set<std::string>& forms) {
  const auto add = [&](std::string code) {
    forms.insert(code);
    std::ranges::replace(code, '+', '-');
    std::ranges::replace(code, '/', '_');
    forms.insert(std::move(code));
  };
  // Three bytes make four digits. At each of its three offsets, these are the digits of the secret alone.
  for (std::size_t offset = 0; offset < 3; ++offset) {
    const auto first = (8 * offset + 5) / 6;
    const auto end = 8 * (offset + secret.size()) / 6;
    add(to_base64(std::string(offset, '\0') + secret).substr(first, end - first));
  }
  for (const auto& whole : {to_base64(secret), to_base64(secret + '\n')}) {
    add(whole);
    // The lines of Ruby, OpenSSL and coreutils.
    for (const std::size_t width : {60, 64, 76}) {
      const auto middle = whole.size() / width / 2 * width;
      for (std::size_t at = 0; at + shortest_encoded <= whole.size(); at += width) {
        if (lines == WrappedLines::all || at == middle) forms.insert(whole.substr(at, width));
      }
    }
  }
}

// Encoders differ in the signs that they leave, in the case of their digits, and in what they make of a
// space.
void add_url_forms(std::string_view secret, std::set<std::string>& forms) {
  for (const std::string_view left : {"-._~", "-._~/", "-._~!*'()", "-._*"}) {
    const auto upper = percent_encoded(secret, left);
    auto lower = upper;
    for (auto at = lower.find('%'); at != std::string::npos; at = lower.find('%', at + 1)) {
      for (const auto digit : {at + 1, at + 2}) lower[digit] = static_cast<char>(std::tolower(lower[digit]));
    }
    forms.insert({upper, lower, replace_all(upper, "%20", "+"), replace_all(lower, "%20", "+")});
  }
}

// Python escapes what is not ASCII, PHP also the slash, and Go the signs of HTML.
void add_json_forms(const std::string& secret, std::set<std::string>& forms) {
  const auto inside_quotes = [&](bool only_ascii) {
    const auto text = Json(secret).dump(-1, ' ', only_ascii, Json::error_handler_t::replace);
    return text.substr(1, text.size() - 2);
  };
  const auto ascii = inside_quotes(true);
  auto for_html = inside_quotes(false);
  for (const auto& [sign, escape] : {std::pair{"<", "\\u003c"}, {">", "\\u003e"}, {"&", "\\u0026"}})
    for_html = replace_all(for_html, sign, escape);
  forms.insert({ascii, replace_all(ascii, "/", "\\/"), for_html});
}

// As Ruby's `shellescape` and Bash's `printf %q` write it.
void add_shell_forms(std::string_view secret, std::set<std::string>& forms) {
  for (const std::string_view signs : {R"( !"#$%&'()*;<=>?[\]^`{|}~)", R"( !"$&'()*,;<>?[\]^`{|})"}) {
    std::string escaped;
    for (const char c : secret) {
      if (signs.find(c) != std::string_view::npos) escaped += '\\';
      escaped += c;
    }
    forms.insert(std::move(escaped));
  }
}

}  // namespace

std::set<std::string> encoded_forms(std::string_view secret, WrappedLines lines) {
  std::set<std::string> forms;
  if (secret.size() < shortest_encoded || secret.size() > longest_encoded) return forms;
  add_base64_forms(std::string(secret), lines, forms);
  add_url_forms(secret, forms);
  add_json_forms(std::string(secret), forms);
  add_shell_forms(secret, forms);
  forms.erase(std::string(secret));
  return forms;
}

}  // namespace vprov
