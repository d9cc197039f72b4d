#include "run/upload.h"

#include <fmt/core.h>

#include <cctype>
#include <fstream>

#include "base/error.h"
#include "base/text.h"
#include "run/unpacking.h"

namespace vprov::run {
namespace {

// Small files travel together; a large one is streamed by itself.
constexpr std::size_t largest_packed_file = 256 << 10;
constexpr std::size_t largest_pack = 4 << 20;

// A shell word in which `~` and `$NAME` expand, and nothing else does.
std::string guest_path_word(std::string_view path) {
  constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
  std::string word;
  if (const auto end = std::min(path.find('/'), path.size());
      path.starts_with('~') &&
      shell_quote(path.substr(1, end - 1)).size() <= std::max<std::size_t>(end - 1, 2)) {
    word = path.substr(0, end + 1);
    path.remove_prefix(word.size());
  }
  while (!path.empty()) {
    const bool braced = path.starts_with("${");
    const auto name =
        path.substr(braced ? 2 : 1, path.find_first_not_of(letters, braced ? 2 : 1) - (braced ? 2 : 1));
    const auto length = name.size() + (braced ? 3 : 1);
    const bool variable = path[0] == '$' && !name.empty() &&
                          std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
                          (!braced || path.substr(0, length).ends_with('}'));
    const auto piece = path.substr(0, variable ? length : path.find('$', 1));
    word += variable ? fmt::format("\"${{{}}}\"", name) : shell_quote(piece);
    path.remove_prefix(piece.size());
  }
  return word;
}

class Uploader {
 public:
  // `locate` is shell code that sets $to.
  Uploader(Guest& guest, std::string locate, std::string purpose, std::stop_token stop)
      : guest_(guest), locate_(std::move(locate)), purpose_(std::move(purpose)), stop_(std::move(stop)) {}

  void add(const fs::path& source, const std::string& below) {
    const auto target = "\"$to\"" + (below.empty() ? "" : shell_quote(below));
    if (fs::is_directory(source)) {
      pack_ += fmt::format("mkdir -p {} &&\n", target);
      for (const auto& entry : fs::directory_iterator(source))
        add(entry, below + "/" + entry.path().filename().string());
      return;
    }
    if (!fs::is_regular_file(source))
      throw Error(fmt::format("cannot {}: {} is no file or folder", purpose_, source.string()));
    // A read-only file from an earlier upload must not be in the way.
    const auto prepare = fmt::format("{{ [ ! -e {0} ] || [ -w {0} ] || rm -f {0}; }} &&\n", target);
    const auto mode = static_cast<unsigned>(fs::status(source).permissions() & fs::perms::all);
    const auto finish = fmt::format("{{ [ ! -O {0} ] || chmod {1:o} {0}; }} &&\n", target, mode);
    if (fs::file_size(source) <= largest_packed_file) {
      pack_ += prepare + write_file_code(target, read_file(source)) + finish;
      if (pack_.size() > largest_pack) flush();
    } else {
      flush();
      stream(source, fmt::format("{}cat >{} &&\n{}", prepare, target, finish));
    }
  }

  void flush() {
    if (pack_.empty()) return;
    guest_.require(purpose_, "eval \"$(cat)\"", As::user, all_or_nothing(locate_ + std::exchange(pack_, {})),
                   stop_);
  }

 private:
  void stream(const fs::path& source, const std::string& code) {
    std::ifstream input(source, std::ios::binary);
    if (!input) throw_errno("cannot read " + source.string());
    Captured said;
    if (guest_.execute(all_or_nothing(locate_ + code), As::user, {&input, said.sink(), stop_}) != 0) {
      throw Error(fmt::format("cannot {}: {}", purpose_, trim(said.err)));
    }
  }

  Guest& guest_;
  std::string locate_;
  std::string purpose_;
  std::stop_token stop_;
  std::string pack_;
};

}  // namespace

void upload(Guest& guest, const std::string& source, const std::string& destination,
            const std::stop_token& stop) {
  const auto path = (fs::path(source) / "").lexically_normal().parent_path();
  const auto name = shell_quote(path.filename().string());
  auto locate = fmt::format("{{ cd 2>/dev/null; to={}; }} &&\n", guest_path_word(destination));
  if (!fs::is_directory(path)) {
    locate += fmt::format(
        "{{ case $to in */) to=${{to}}{0} ;; *) [ ! -d \"$to\" ] || to=$to/{0} ;; esac; }} &&\n", name);
    locate += "mkdir -p -- \"$(dirname -- \"$to\")\" &&\n";
  } else if (destination.ends_with('/') && !source.ends_with("/.")) {
    locate += fmt::format("to=${{to}}{} &&\n", name);
  }
  Uploader uploader(guest, locate, fmt::format("upload {} to {}", path.string(), destination), stop);
  uploader.add(path, {});
  uploader.flush();
}

}  // namespace vprov::run
