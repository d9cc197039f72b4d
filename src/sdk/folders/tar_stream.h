#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct archive;

namespace vprov {

// Makes a tar archive piece by piece, at the end of a string that the caller may empty at any time.
class TarStream {
 public:
  struct Entry {
    std::string name;
    unsigned mode = 0;  // With the file's type, as in stat(2).
    std::int64_t size = 0;
    std::int64_t modified = 0;
    std::string target;  // A link's.
  };

  explicit TarStream(std::string& out);
  TarStream(const TarStream&) = delete;
  TarStream& operator=(const TarStream&) = delete;
  ~TarStream();

  void begin(const Entry& entry);
  void write(std::string_view content);
  void finish();

 private:
  void check(std::int64_t result, std::string_view what = "the files") const;

  std::string* out_;
  std::unique_ptr<archive, int (*)(archive*)> tar_;
};

}  // namespace vprov
