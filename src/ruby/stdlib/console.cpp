// What a Vagrantfile prints, and its secrets.

#include "base/masking/secrets.h"
#include "base/output.h"
#include "ruby/bindings.h"
#include "ruby/native.h"

namespace vprov::ruby {
namespace {
namespace console {

void show(std::string_view text) {
  print_verbatim(stderr, masked_output(text));
}

void hide_listed(std::string_view secret) {
  hide(secret, Secrecy::listed);
}

void hide_value(std::string_view secret) {
  hide(secret, Secrecy::value);
}

bool holds_secret(std::string_view text) {
  return masked_output(text) != text;
}

}  // namespace console
}  // namespace

void define_console_natives(Natives& natives) {
  natives.define<console::show>("show");
  natives.define<console::hide_listed>("hide_listed");
  natives.define<console::hide_value>("hide_value");
  natives.define<knows_secrets>("any_secret?");
  natives.define<settled_length>("settled_length");
  natives.define<masked>("masked");
  natives.define<console::holds_secret>("secret?");
}

}  // namespace vprov::ruby
