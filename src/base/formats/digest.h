#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/files.h"

struct evp_md_ctx_st;  // NOLINT(readability-identifier-naming): OpenSSL's

namespace vprov {

// Lower-case hex digests. `algorithm` is OpenSSL's name for one: "md5", "sha1", "sha256"...
std::string hex_digest(std::string_view bytes, const char* algorithm = "sha256");
std::string hex_digest_of_file(const fs::path& path, const char* algorithm = "sha256");

// The same for bytes that come in pieces.
class Hasher {
 public:
  explicit Hasher(const char* algorithm = "sha256");
  void add(std::string_view bytes);
  std::string hex();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

// Twice as many hex digits as `bytes`, unpredictable.
std::string random_hex(std::size_t bytes);

}  // namespace vprov
