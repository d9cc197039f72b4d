#include "script/tree_writers.h"

#include <fmt/core.h>

#include "base/shell_code.h"
#include "base/text.h"
#include "sdk/folders/tar_stream.h"

namespace vprov {
namespace {

class ContentWriter : public TreeWriter {
 public:
  void begin(const std::string& /*name*/, const TreeEntry& /*entry*/) override {}
  void write(std::string_view content) override { bytes += content; }
};

class TarWriter : public TreeWriter {
 public:
  void begin(const std::string& name, const TreeEntry& entry) override {
    const bool is_link = entry.kind == TreeEntry::Kind::link;
    const bool is_file = entry.kind == TreeEntry::Kind::file;
    const unsigned type = is_link ? S_IFLNK : is_file ? S_IFREG : S_IFDIR;
    tar_.begin({.name = name,
                .mode = type | entry.mode(),
                .size = is_file ? entry.status.st_size : 0,
                .target = is_link ? entry.target : ""});
  }

  void write(std::string_view content) override { tar_.write(content); }
  void finish() override { tar_.finish(); }

 private:
  TarStream tar_{bytes};
};

class ShellCodeWriter : public TreeWriter {
 public:
  void begin(const std::string& name, const TreeEntry& entry) override {
    finish();
    const auto path = shell_quote(name);
    if (entry.kind == TreeEntry::Kind::link) {
      bytes += fmt::format("ln -s -- {} {}\n", shell_quote(entry.target), path);
    } else if (entry.kind == TreeEntry::Kind::folder) {
      bytes += fmt::format("mkdir -m {:o} {}\n", entry.mode(), path);
    } else {
      bytes += fmt::format("exec >{}\n", path);
      closing_ = fmt::format("chmod {:o} {}\n", entry.mode(), path);
    }
  }

  void write(std::string_view content) override { bytes += print_code(content) + " || exit\n"; }
  void finish() override { bytes += std::exchange(closing_, {}); }

 private:
  std::string closing_;
};

}  // namespace

std::unique_ptr<TreeWriter> content_writer() {
  return std::make_unique<ContentWriter>();
}

std::unique_ptr<TreeWriter> tar_writer() {
  return std::make_unique<TarWriter>();
}

std::unique_ptr<TreeWriter> shell_code_writer() {
  return std::make_unique<ShellCodeWriter>();
}

}  // namespace vprov
