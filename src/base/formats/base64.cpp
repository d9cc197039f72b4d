#include "base/formats/base64.h"

#include <openssl/evp.h>

#include <algorithm>

namespace vprov {
namespace {

std::string base64(decltype(&EVP_EncodeBlock) code, std::string_view input) {
  std::string output(2 * input.size() + 5, '\0');
  output.resize(std::max(
      0, code(reinterpret_cast<unsigned char*>(output.data()),
              reinterpret_cast<const unsigned char*>(input.data()), static_cast<int>(input.size()))));
  return output;
}

}  // namespace

std::string to_base64(std::string_view bytes) {
  return base64(EVP_EncodeBlock, bytes);
}

std::string from_base64(std::string code) {
  std::erase_if(code, [](char c) { return c == '\n' || c == '\r' || c == ' '; });
  auto bytes = base64(EVP_DecodeBlock, code);
  const auto padding = code.size() - (code.find_last_not_of('=') + 1);
  bytes.resize(bytes.size() - std::min(padding, bytes.size()));
  return bytes;
}

}  // namespace vprov
