#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "base/json.h"

// The secrets that this process knows. All that base/output.h prints is masked with them. Any thread may
// call.
namespace vprov {

enum class Secrecy {
  listed,  // In config.vagrant.sensitive, and so masked even in a machine's name.
  value,   // A password, or something that a sensitive step takes or gives, which may well be a name or "1".
};

void hide(std::string_view secret, Secrecy secrecy = Secrecy::value);
bool knows_secrets();

// For names, addresses and states, which tools go on to use: hides listed secrets and passwords in URLs.
std::string masked_names(std::string_view text);
Json masked_json(Json value);  // The same for each string in it.

// For messages: also hides values, but for those so short that they are part of many words.
std::string masked(std::string_view text);
Problem masked_problem(const Problem& problem);

// For what users' code prints: hides them all.
std::string masked_output(std::string_view text);
// How much of `text` may be masked and shown although more is to come: no secret is cut there.
std::size_t maskable_length(std::string_view text);
// Likewise, but as much as possible, for when the rest may be long in coming.
std::size_t settled_length(std::string_view text);

}  // namespace vprov
