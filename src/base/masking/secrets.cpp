#include "base/masking/secrets.h"

#include "base/masking/masker.h"
#include "base/text.h"

namespace vprov {
namespace {

constexpr std::size_t shortest_in_messages = 4;

struct Maskers {
  Masker names;
  Masker messages;
  Masker short_values;
};

Maskers& maskers() {
  // Never destroyed, since threads may print while the program ends.
  static auto* const known = new Maskers;
  return *known;
}

}  // namespace

void hide(std::string_view secret, Secrecy secrecy) {
  if (secrecy == Secrecy::listed) {
    // It may be part of a stage's name, and so of a log's.
    for (const auto& form : {std::string(secret), file_name_for(secret)}) {
      maskers().names.add(form);
      maskers().messages.add(form);
    }
    return;
  }
  const bool is_short = trim(secret).size() < shortest_in_messages;
  (is_short ? maskers().short_values : maskers().messages).add(secret);
}

bool knows_secrets() {
  return !maskers().messages.empty() || !maskers().short_values.empty();
}

std::string masked_names(std::string_view text) {
  return mask_url_passwords(maskers().names.mask(text));
}

Json masked_json(Json value) {
  if (value.is_string()) return masked_names(value.get_ref<const std::string&>());
  if (!value.is_structured()) return value;
  for (auto& member : value) member = masked_json(std::move(member));
  return value;
}

std::string masked(std::string_view text) {
  return mask_url_passwords(maskers().messages.mask(text));
}

Problem masked_problem(const Problem& problem) {
  return {masked(problem.what), {masked_names(problem.where.file), problem.where.line}, masked(problem.hint)};
}

std::string masked_output(std::string_view text) {
  return maskers().short_values.mask(masked(text));
}

std::size_t maskable_length(std::string_view text) {
  return std::min(maskers().messages.safe_length(text), maskers().short_values.safe_length(text));
}

std::size_t settled_length(std::string_view text) {
  const auto length = std::min(maskers().messages.start_of_unfinished(text),
                               maskers().short_values.start_of_unfinished(text));
  // The end of a whole secret may also be the start of another.
  const bool cuts_none =
      masked_output(text.substr(0, length)) + masked_output(text.substr(length)) == masked_output(text);
  return cuts_none ? length : 0;
}

}  // namespace vprov
