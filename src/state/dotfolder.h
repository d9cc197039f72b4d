#pragma once

#include <optional>
#include <string>

#include "base/files.h"

namespace vprov {

// A project's `.vagrant` folder. Guests can write there, so nothing in it is trusted.
class Dotfolder {
 public:
  explicit Dotfolder(fs::path path) : path_(std::move(path)) {}
  // Where VAGRANT_DOTFILE_PATH says, or else in `root`.
  static Dotfolder of_project(const fs::path& root);

  const fs::path& path() const { return path_; }
  fs::path id_file() const { return path_ / "vprov" / "id"; }

  std::optional<std::string> id() const;
  // Makes an id unless there is one.
  std::string ensure_id() const;

  // The provider with which Vagrant itself has created this machine, if it has.
  std::optional<std::string> vagrant_provider_of(const std::string& machine) const;

  // Vagrant's `id` and `action_provision`, by which Vagrantfiles tell a later run from the first. A machine
  // that stands in for VirtualBox gets no `id` under that name, since files pass that one to VBoxManage.
  void mark_provisioned(const std::string& machine, const std::string& provider, bool standing_in) const;
  void unmark_provisioned(const std::string& machine) const;  // Under every provider.
  void unmark_all() const;

  // Vagrant's path for a machine's key, which scripts have built in.
  void link_private_key(const std::string& machine, const std::string& provider, const fs::path& key) const;
  void unlink_private_key(const std::string& machine, const fs::path& key) const;  // Under every provider.

 private:
  // `relative` below this folder. Throws if the way there leads through a link.
  fs::path inside(const fs::path& relative) const;
  // Removes the files of these names that are vprov's from each provider's folder, and then empty folders.
  void remove_own(const std::string& machine, std::initializer_list<const char*> names,
                  const std::function<bool(const fs::path&)>& is_own) const;

  fs::path path_;
};

}  // namespace vprov
