#include "vagrantfile/config_secrets.h"

#include <algorithm>
#include <cctype>

#include "base/masking/secrets.h"

namespace vprov::ruby {
namespace {

constexpr const char* stars = "*****";

bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-' || c == '.';
}

// "dbPass" becomes "_db_pass_".
std::string as_words(std::string_view name) {
  std::string words = "_";
  unsigned char previous = 0;
  for (const unsigned char c : name) {
    if (std::isupper(c) != 0 && std::islower(previous) != 0) words += '_';
    words += std::isalpha(c) != 0 ? static_cast<char>(std::tolower(c)) : '_';
    previous = c;
  }
  return words + '_';
}

// After `password=` or `"password":`, the rest of the line.
std::string mask_assignments(std::string text) {
  for (auto sign = text.find_first_of("=:"); sign != std::string::npos;
       sign = text.find_first_of("=:", sign + 1)) {
    auto end = sign;
    while (end > 0 && std::string_view(" \"'").find(text[end - 1]) != std::string_view::npos) --end;
    auto start = end;
    while (start > 0 && is_name_character(text[start - 1])) --start;
    if (!is_secret_name(std::string_view(text).substr(start, end - start))) continue;
    text.replace(sign + 1, text.find('\n', sign) - (sign + 1), stars);
  }
  return text;
}

bool is_option(const Json& word) {
  return word.is_string() && word.get_ref<const std::string&>().starts_with('-');
}

bool is_reference(const Json& value) {
  return value.is_object() && value.size() == 1 && value.contains("reference");
}

void mask_passwords_in(Json& value) {
  if (value.is_string()) value = mask_assignments(value);
  if (value.is_object() && !is_reference(value)) mask_passwords(value);
  if (!value.is_array()) return;
  bool after_secret_option = false;
  for (auto& item : value) {
    if (after_secret_option && !is_option(item)) mask_every_value(item);
    mask_passwords_in(item);
    const auto option = is_option(item) ? item.get<std::string>() : "";
    after_secret_option = std::ranges::all_of(option, is_name_character) && is_secret_name(option);
  }
}

}  // namespace

bool is_secret_name(std::string_view name) {
  const auto words = as_words(name);
  const auto ends_with = [&](const char* part) { return words.ends_with(part); };
  const auto contains = [&](const char* part) { return words.find(part) != std::string::npos; };
  using Parts = std::initializer_list<const char*>;
  if (std::ranges::any_of(Parts{"_file_", "_path_", "_dir_"}, ends_with)) return false;
  // A box's download options are curl's, where logins and headers go.
  return std::ranges::any_of(Parts{"passw", "passphrase", "pass_", "pwd_", "_pw_", "_psk_", "secret", "token",
                                   "credential", "authorization", "_sensitive_", "_box_download_options_"},
                             contains) ||
         std::ranges::any_of(Parts{"key_", "_auth_"}, ends_with);
}

void mask_every_value(Json& value) {
  if (value.is_string() || value.is_number()) value = stars;
  if (!value.is_structured() || is_reference(value)) return;
  for (auto& item : value) mask_every_value(item);
}

void mask_passwords(Json& settings, std::initializer_list<std::string_view> shown_as_written) {
  const auto flag = settings.value("sensitive", Json());
  const bool sensitive = !flag.is_null() && flag != false;
  // A call, such as `provider.token "..."`.
  const auto called = settings.value("name", Json());
  const bool secret_call = called.is_string() && is_secret_name(called.get_ref<const std::string&>());
  for (auto& [name, value] : settings.get_ref<Json::object_t&>()) {
    if (is_secret_name(name) || (sensitive && (name == "env" || name == "args" || name == "inputs")) ||
        (secret_call && (name == "arguments" || name == "value"))) {
      mask_every_value(value);
    } else if (std::ranges::count(shown_as_written, name) == 0) {
      mask_passwords_in(value);
    }
  }
}

Json mask_listed_secrets(const Json& value) {
  if (value.is_string()) return masked_names(value.get_ref<const std::string&>());
  if (value.is_number()) return masked_names(value.dump()) == value.dump() ? value : Json(stars);
  if (!value.is_structured()) return value;
  Json result(value.type());
  for (const auto& item : value.items()) {
    if (value.is_array()) {
      result.push_back(mask_listed_secrets(item.value()));
    } else {
      append(result, masked_names(item.key()), mask_listed_secrets(item.value()));
    }
  }
  return result;
}

}  // namespace vprov::ruby
