#include "ruby/syntax/text.h"

#include <algorithm>
#include <climits>
#include <set>
#include <span>

#include "ruby/syntax/builder.h"
#include "ruby/syntax/parser.h"

namespace vprov::ruby::syntax {
namespace {

constexpr std::string_view blanks = " \t";
constexpr std::string_view probe_prefix = "__vprov_probe_";

std::string_view without_indent(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(blanks), line.size()));
}

bool is_name_character(char c) {
  return ISALNUM(c) || c == '_' || !ISASCII(c);
}

// The length of the variable that `text` starts with, if it is one that `#` alone interpolates.
std::size_t variable_length(std::string_view text) {
  const std::size_t start = text.starts_with("@@") ? 2 : 1;
  if (text.size() <= start || (text[0] != '$' && text[0] != '@')) return 0;
  const std::string_view name = text.substr(start);
  if (text[0] == '$' && std::string_view("!?$&~").find(name[0]) != std::string_view::npos) return 2;
  const bool numbered = ISDIGIT(name[0]);
  const auto length =
      std::ranges::find_if_not(name, [&](char c) { return numbered ? ISDIGIT(c) : is_name_character(c); }) -
      name.begin();
  return length == 0 || (numbered && text[0] == '@') ? 0 : start + length;
}

// Replaces each `#$name` and `#@name` for which `code` gives the inside of a `#{}`.
std::string brace_variables(std::string_view text, const auto& code) {
  std::string result;
  int count = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    result += text[at];
    const std::size_t length = text[at] == '#' ? variable_length(text.substr(at + 1)) : 0;
    if (length == 0) continue;
    const std::string inside =
        code(std::string(probe_prefix) + std::to_string(count++), text.substr(at + 1, length));
    if (inside.empty()) continue;
    result += '{' + inside + '}';
    at += length;
  }
  return result;
}

struct Heredoc {
  int opening_line;
  int closing_line;
  bool raw;
  bool squiggly;
  std::string terminator;
};

// What a trial parse shows.
class Survey {
 public:
  explicit Survey(mrb_parser_state& parser) : build_(parser) {
    visit(parser.tree);
    std::ranges::sort(heredocs, {}, &Heredoc::closing_line);
  }

  std::set<std::string> interpolated_probes;
  std::vector<Heredoc> heredocs;

 private:
  void visit(Node* node) {
    if (node == nullptr) return;
    const NestingGuard guard(depth_, node);
    if (kind_of(node) == Kind::self_call) {
      const std::string name = build_.name_of(item(node, 2));
      if (name.starts_with(probe_prefix)) interpolated_probes.insert(name);
    } else if (kind_of(node) == Kind::heredoc) {
      const auto& info = heredoc_info(node);
      // The lexer has counted the last line of the body by the time it makes that line's node.
      const int closing_line = info.doc == nullptr ? node->lineno : last_cell(info.doc)->car->lineno;
      heredocs.push_back(
          {node->lineno, closing_line, (info.type & STR_FUNC_EXPAND) == 0, info.remove_indent, info.term});
    }
    for_each_child(node, [this](Node*& child) { visit(child); });
  }

  Builder build_;
  int depth_ = 0;
};

// The number of bytes, and of columns, in the indentation of `line` up to column `limit`.
std::pair<std::size_t, int> indentation(std::string_view line, int limit = INT_MAX) {
  constexpr int tab_width = 8;
  std::size_t bytes = 0;
  int columns = 0;
  for (; bytes < line.size() && blanks.find(line[bytes]) != std::string_view::npos; ++bytes) {
    const int next = line[bytes] == '\t' ? (columns / tab_width + 1) * tab_width : columns + 1;
    if (next > limit) break;
    columns = next;
  }
  return {bytes, columns};
}

// mruby loses track of the indentation where a backslash continues a line.
void remove_indentation(std::span<std::string> body) {
  if (std::ranges::none_of(body, [](const auto& line) { return line.ends_with('\\'); })) return;
  int common = INT_MAX;
  for (const auto& line : body) {
    if (!without_indent(line).empty()) common = std::min(common, indentation(line).second);
  }
  for (auto& line : body) line.erase(0, indentation(line, common).first);
}

// mruby takes a backslash for an escape even in <<'EOS'.
void escape_backslashes(std::span<std::string> body) {
  for (auto& line : body) {
    for (auto at = line.find('\\'); at != std::string::npos; at = line.find('\\', at + 2))
      line.insert(at, 1, '\\');
  }
}

// mruby would miss the terminator of <<'EOS' after a line that ends in a backslash.
std::string with_terminators_exposed(const std::string& text) {
  std::string result;
  for (const auto& line : lines_of(text)) {
    if (result.ends_with("\\\n")) {
      const std::string quoted = '\'' + std::string(without_indent(line)) + '\'';
      const auto opens = [&](const char* opening) {
        return result.find(opening + quoted) != std::string::npos;
      };
      if (opens("<<") || opens("<<-") || opens("<<~")) result.insert(result.size() - 1, 1, ' ');
    }
    result += line + '\n';
  }
  return result;
}

void respell_heredocs(Source& source, const std::vector<Heredoc>& heredocs) {
  auto lines = lines_of(source.text);
  const Heredoc* previous = nullptr;
  for (const auto& heredoc : heredocs) {
    const bool follows = previous != nullptr && previous->opening_line == heredoc.opening_line;
    const int first = (follows ? previous->closing_line : heredoc.opening_line) + 1 - source.first_line;
    const int end = heredoc.closing_line - source.first_line;
    previous = &heredoc;
    if (first < 0 || first >= end || end >= std::ssize(lines)) continue;
    if (without_indent(lines[end]) != heredoc.terminator) continue;
    const std::span body(&lines[first], &lines[end]);
    if (heredoc.raw) {
      escape_backslashes(body);
    } else if (heredoc.squiggly) {
      remove_indentation(body);
    }
  }
  source.text.clear();
  for (const auto& line : lines) source.text += line + '\n';
}

}  // namespace

void clean_text(std::string& text) {
  const bool wide = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || text.find('\0') < 2;
  if (wide) throw SyntaxError(0, "the file is saved as UTF-16, which Ruby cannot read", "Save it as UTF-8.");
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string clean;
  for (const char c :
       std::string_view(text).substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0)) {
    if (c == '\n' && clean.ends_with('\r')) clean.pop_back();
    clean += c;
  }
  text = clean.ends_with('\n') ? clean : clean + '\n';
}

void respell_literals(mrb_state* mrb, Source& source) {
  const auto has = [&](std::string_view part) { return source.text.find(part) != std::string::npos; };
  if (!has("#$") && !has("#@") && !(has("<<") && has("\\"))) return;

  Source probed = source;
  probed.text = brace_variables(with_terminators_exposed(source.text),
                                [](const std::string& probe, std::string_view) { return probe; });
  const Parser trial(mrb, probed);
  if (trial.failed()) return;
  const Survey survey(trial.state());
  source.text = brace_variables(source.text, [&](const std::string& probe, std::string_view variable) {
    return std::string(survey.interpolated_probes.contains(probe) ? variable : "");
  });
  respell_heredocs(source, survey.heredocs);
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    lines.emplace_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

bool freezes_literals(const std::vector<std::string>& lines) {
  for (std::string line : lines) {
    std::erase_if(line, [](char c) { return ISSPACE(c); });
    if (!line.empty() && line[0] != '#') return false;
    if (line == "#frozen_string_literal:true") return true;
  }
  return false;
}

}  // namespace vprov::ruby::syntax
