// Work on raw bytes, whatever characters they spell.

#include <openssl/evp.h>

#include <array>

#include "base/formats/digest.h"
#include "base/text.h"
#include "ruby/bindings.h"
#include "ruby/native.h"

namespace vprov::ruby {
namespace {
namespace raw {

std::optional<std::size_t> find(std::string_view text, std::string_view part) {
  const auto found = text.find(part);
  return found == std::string_view::npos ? std::nullopt : std::optional(found);
}

std::string digest(std::string_view bytes, const std::string& algorithm) {
  return hex_digest(bytes, algorithm.c_str());
}

std::string hmac(const std::string& algorithm, std::string_view key, std::string_view bytes) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> code{};
  std::size_t size = 0;
  if (EVP_Q_mac(nullptr, "HMAC", nullptr, algorithm.c_str(), nullptr, key.data(), key.size(),
                reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), code.data(), code.size(),
                &size) == nullptr) {
    throw RubyError("RuntimeError", "Unsupported digest algorithm (" + algorithm + ")");
  }
  return {code.begin(), code.begin() + size};
}

}  // namespace raw
}  // namespace

void define_byte_natives(Natives& natives) {
  natives.define<raw::find>("find_bytes");
  natives.define<replace_all>("replace_bytes");
  natives.define<raw::digest>("hex_digest");
  natives.define<raw::hmac>("hmac");
  natives.define<random_hex>("random_hex");
}

}  // namespace vprov::ruby
