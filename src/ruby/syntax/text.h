#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ruby/syntax/compiler.h"

namespace vprov::ruby::syntax {

// Takes out a byte order mark and CRLF, and adds a final newline. Throws a SyntaxError for UTF-16.
void clean_text(std::string& text);

// Respells the string literals that mruby's lexer misreads in ways that leave no trace in the tree.
// A trial parse says where those literals are. Lines keep their numbers.
void respell_literals(mrb_state* mrb, Source& source);

std::vector<std::string> lines_of(std::string_view text);

// Whether the opening comments say `frozen_string_literal: true`.
bool freezes_literals(const std::vector<std::string>& lines);

}  // namespace vprov::ruby::syntax
