#pragma once

#include <cstdint>
#include <memory>

#include "base/files.h"

namespace vprov {

// Bytes that may be too many to hold. A few lie in memory, and more in a file that is held open.
class Content {
 public:
  static constexpr std::size_t most_in_memory = 1 << 20;

  Content(std::string bytes = {}) : bytes_(std::move(bytes)), size_(bytes_.size()) {}
  Content(const char* bytes) : Content(std::string(bytes)) {}
  static Content of_file(const fs::path& file);

  std::uint64_t size() const { return size_; }
  bool is_large() const { return file_ != nullptr; }
  std::string str() const;
  // SHA-256, in hex, of `prefix` followed by the bytes.
  std::string digest(std::string_view prefix = {}) const;
  // As write_atomically does.
  void save(const fs::path& file) const;
  bool operator==(const Content& other) const { return str() == other.str(); }

  // Hands the bytes out piece by piece, up to an empty one. The content must outlive it.
  class Reader {
   public:
    explicit Reader(const Content& content) : content_(&content) {}
    std::string_view next();

   private:
    const Content* content_;
    std::uint64_t done_ = 0;
    std::string buffer_;
  };

  // Takes in one content after another. Past the first few bytes, they share a file that has no name.
  class Spool {
   public:
    // Without a folder, all stay in memory.
    explicit Spool(fs::path folder = {}) : folder_(std::move(folder)) {}
    // `size` is what the content will come to.
    Content begin(std::uint64_t size);
    void append(Content& latest, std::string_view bytes);

   private:
    fs::path folder_;
    std::shared_ptr<const Fd> file_;
    std::uint64_t in_memory_ = 0;
    std::uint64_t in_file_ = 0;
  };

 private:
  std::string bytes_;
  std::shared_ptr<const Fd> file_;
  std::uint64_t offset_ = 0;
  std::uint64_t size_ = 0;
};

}  // namespace vprov
