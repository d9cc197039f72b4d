#include "state/dotfolder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/error.h"
#include "base/formats/digest.h"
#include "base/text.h"

namespace vprov {
namespace {

constexpr std::size_t id_digits = 16;

std::optional<fs::path> link_on_the_way(fs::path path, const fs::path& relative) {
  if (fs::is_symlink(path)) return path;
  for (const auto& part : relative) {
    path /= part;
    if (part == ".." || fs::is_symlink(path)) return path;
  }
  return std::nullopt;
}

// A UUID, since Vagrant's providers take no other id for that of a machine that is gone. Its last part tells
// it from Vagrant's own, also in a copy of the folder.
std::string last_part_of_uuid(const std::string& machine) {
  return hex_digest("vprov " + machine).substr(0, 12);
}

std::string uuid_of(std::string_view project, const std::string& machine) {
  return fmt::format("{}-{}-{}-0000-{}", project.substr(0, 8), project.substr(8, 4), project.substr(12),
                     last_part_of_uuid(machine));
}

// Nothing unless it is a small, plain file.
std::optional<std::string> read_mark(const fs::path& file) {
  constexpr std::uintmax_t longest = 64;
  std::error_code failure;
  const bool plain = fs::is_regular_file(fs::symlink_status(file, failure));
  if (!plain || fs::file_size(file, failure) > longest || ::access(file.c_str(), R_OK) != 0) return {};
  return read_file(file);
}

// A kill can leave one empty.
bool is_own_mark(const fs::path& file, const std::string& machine) {
  const auto text = read_mark(file);
  return text && (text->empty() || text->ends_with(last_part_of_uuid(machine)));
}

void write_mark(const fs::path& file, const std::string& text, const std::string& machine) {
  if (read_mark(file) == text) return;
  if (is_own_mark(file, machine)) fs::remove(file);
  if (fs::exists(fs::symlink_status(file))) return;
  fs::create_directories(file.parent_path());
  const auto fd = open_file(file, O_WRONLY | O_CREAT | O_EXCL);
  ::fchmod(fd.get(), 0644);  // A step that copies /vagrant must be able to read it.
  write_all(fd, text);
}

}  // namespace

Dotfolder Dotfolder::of_project(const fs::path& root) {
  const auto chosen = environment("VAGRANT_DOTFILE_PATH");
  const auto base = expand_path(environment("VAGRANT_CWD").value_or("."), fs::current_path());
  return Dotfolder(chosen ? fs::weakly_canonical(expand_path(*chosen, base)) : root / ".vagrant");
}

std::optional<std::string> Dotfolder::id() const {
  const auto file = inside("vprov") / "id";
  if (!fs::exists(fs::symlink_status(file))) return std::nullopt;
  const bool small = fs::is_regular_file(fs::symlink_status(file)) && fs::file_size(file) < 2 * id_digits;
  std::string id(small ? trim(read_file(file)) : "");
  if (id.size() != id_digits || id.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw Error({file.string()}, "this is not a project id",
                "Write the id back ('vprov global-status' shows it), or remove the file to start afresh.");
  }
  return id;
}

std::string Dotfolder::ensure_id() const {
  if (const auto existing = id()) return *existing;
  fs::create_directories(id_file().parent_path());
  // Of two first runs only one may name the project. A hard link cannot replace a file.
  const auto draft = id_file().concat("." + random_hex(4));
  write_atomically(draft, random_hex(id_digits / 2) + "\n");
  fs::permissions(draft, fs::perms::group_read | fs::perms::others_read, fs::perm_options::add);
  std::error_code lost;
  fs::create_hard_link(draft, id_file(), lost);
  if (lost && lost != std::errc::file_exists) fs::rename(draft, id_file());
  fs::remove(draft);
  return id().value();
}

std::optional<std::string> Dotfolder::vagrant_provider_of(const std::string& machine) const {
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(path_ / "machines" / machine, missing)) {
    const auto file = entry.path() / "id";
    if (fs::exists(file, missing) && !is_own_mark(file, machine)) return entry.path().filename();
  }
  return std::nullopt;
}

void Dotfolder::mark_provisioned(const std::string& machine, const std::string& provider,
                                 bool standing_in) const {
  // Of two ids Vagrant would take either, and lose sight of its own machine.
  if (vagrant_provider_of(machine)) return unmark_provisioned(machine);
  const auto uuid = uuid_of(ensure_id(), machine);
  const auto write = [&](const std::string& folder, const char* name, const std::string& text) {
    write_mark(inside(fs::path("machines") / machine / folder) / name, text, machine);
  };
  write(provider, "id", uuid);
  write(provider, "action_provision", "1.5:" + uuid);
  if (standing_in) write("virtualbox", "action_provision", "1.5:" + uuid);
}

void Dotfolder::unmark_provisioned(const std::string& machine) const {
  remove_own(machine, {"id", "action_provision"},
             [&](const fs::path& file) { return is_own_mark(file, machine); });
}

void Dotfolder::unmark_all() const {
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(path_ / "machines", missing))
    unmark_provisioned(entry.path().filename());
}

void Dotfolder::link_private_key(const std::string& machine, const std::string& provider,
                                 const fs::path& key) const {
  const auto link = inside(fs::path("machines") / machine / provider) / "private_key";
  std::error_code failure;
  if (fs::read_symlink(link, failure) == key) return;
  if (fs::is_symlink(link)) fs::remove(link);
  fs::create_directories(link.parent_path());
  // A file there is Vagrant's own key, and a link is another thread's work.
  fs::create_symlink(key, link, failure);
  if (failure && failure != std::errc::file_exists) throw fs::filesystem_error("cannot link", link, failure);
}

void Dotfolder::unlink_private_key(const std::string& machine, const fs::path& key) const {
  std::error_code ignored;
  remove_own(machine, {"private_key"},
             [&](const fs::path& link) { return fs::read_symlink(link, ignored) == key; });
}

void Dotfolder::remove_own(const std::string& machine, std::initializer_list<const char*> names,
                           const std::function<bool(const fs::path&)>& is_own) const {
  const auto folder = fs::path("machines") / machine;
  // What lies behind a link is not vprov's, and must not keep a machine from being destroyed.
  if (link_on_the_way(path_, folder)) return;
  std::error_code ignored;
  for (const auto& provider : fs::directory_iterator(path_ / folder, ignored)) {
    for (const auto* name : names) {
      if (provider.is_symlink() || !is_own(provider.path() / name)) continue;
      fs::remove(provider.path() / name);
      fs::remove(provider, ignored);  // If it is empty.
    }
  }
  ::rmdir((path_ / folder).c_str());
}

fs::path Dotfolder::inside(const fs::path& relative) const {
  const auto link = link_on_the_way(path_, relative);
  if (!link) return path_ / relative;
  throw Error({link->string()}, "this is a link, which may lead out of the project's own folder",
              "Remove it. To keep .vagrant elsewhere, name the place in VAGRANT_DOTFILE_PATH.");
}

}  // namespace vprov
