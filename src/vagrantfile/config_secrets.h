#pragma once

#include <initializer_list>
#include <string_view>

#include "base/json.h"

// Which of a file's values `config` hides. It goes by where a value stands, since a password such as
// "vagrant" is also part of much else. References, true, false and null stay.
namespace vprov::ruby {

// Whether it is one such as "password", "dbPass" or "api_key".
bool is_secret_name(std::string_view name);

void mask_every_value(Json& value);

// In an object of settings, however deep: what has a password's name, and the env:, args: and inputs: beside
// a `sensitive`. The members in `shown_as_written` are hidden only for the latter reason.
void mask_passwords(Json& settings, std::initializer_list<std::string_view> shown_as_written = {});

// config.vagrant.sensitive and passwords in URLs, also in keys and numbers.
Json mask_listed_secrets(const Json& value);

}  // namespace vprov::ruby
