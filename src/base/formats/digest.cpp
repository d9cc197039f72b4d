#include "base/formats/digest.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <openssl/evp.h>
#include <unistd.h>

#include <array>
#include <span>
#include <vector>

#include "base/error.h"

namespace vprov {
namespace {

std::string to_hex(std::span<const unsigned char> bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const auto byte : bytes) text += {digits[byte / 16], digits[byte % 16]};
  return text;
}

}  // namespace

Hasher::Hasher(const char* algorithm) : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  if (EVP_DigestInit(context_.get(), EVP_get_digestbyname(algorithm)) != 1) {
    throw Error(fmt::format("OpenSSL has no digest '{}'", algorithm));
  }
}

void Hasher::add(std::string_view bytes) {
  EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size());
}

std::string Hasher::hex() {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  EVP_DigestFinal(context_.get(), digest.data(), &size);
  return to_hex({digest.data(), size});
}

std::string hex_digest(std::string_view bytes, const char* algorithm) {
  Hasher hasher(algorithm);
  hasher.add(bytes);
  return hasher.hex();
}

std::string hex_digest_of_file(const fs::path& path, const char* algorithm) {
  Hasher hasher(algorithm);
  const Fd fd = open_file(path, O_RDONLY);
  std::array<char, 65536> buffer;
  while (const auto count = TEMP_FAILURE_RETRY(::read(fd.get(), buffer.data(), buffer.size()))) {
    if (count < 0) throw_errno("cannot read " + path.string());
    hasher.add({buffer.data(), static_cast<std::size_t>(count)});
  }
  return hasher.hex();
}

std::string random_hex(std::size_t bytes) {
  std::vector<unsigned char> random(bytes);
  if (::getentropy(random.data(), bytes) != 0) throw_errno("cannot get random bytes");
  return to_hex(random);
}

}  // namespace vprov
