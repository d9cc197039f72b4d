#pragma once

#include <functional>
#include <map>

#include "sdk/folders/copy/fetch.h"

namespace vprov {

using FileStates = std::map<std::string, FileState>;  // By name. A folder comes before what it holds.

// A folder of the user's that takes files from a guest. Names are those of name_below_top(). No link below
// the top is ever followed, and what is written has no special bits and can be edited by the folder's owner.
class HostFolder {
 public:
  // `writer` tells this one's half-written files from those of others who write here at the same time.
  HostFolder(fs::path top, const std::string& writer);

  // Its files, folders and links, as far as they can be read. Clears away what a killed `writer` has left.
  FileStates scan(const std::function<bool(const std::string&)>& is_hidden) const;
  FileState look(const std::string& name) const;
  // Closed, if it is not a readable file.
  Fd open(const std::string& name) const;
  std::string target_of(const std::string& name) const;

  // Keeps other HostFolders of this folder waiting, for as long as the result lives.
  Fd lock() const;

  // False if something else has that name.
  bool make_folder(const std::string& name, unsigned mode) const;
  // Replaces it whole, and returns the new stamp. Does nothing unless it has the stamp `expected`.
  std::optional<std::string> put(const std::string& name, const FetchedFile& file,
                                 const std::string& expected) const;
  // Likewise, but a folder that is there only gets the permissions.
  std::optional<std::string> put_folder(const std::string& name, unsigned mode,
                                        const std::string& expected) const;
  // Likewise. A folder goes only if it is empty.
  void remove(const std::string& name, const std::string& expected) const;

 private:
  struct Place {
    Fd folder;  // Closed, if there is none.
    std::string leaf;
  };

  Place locate(const std::string& name) const;
  void scan(const Fd& folder, const std::string& prefix,
            const std::function<bool(const std::string&)>& is_hidden, FileStates& found) const;
  void write_draft(const Place& place, const FetchedFile& file) const;
  void hand_over(const Place& place, const std::string& leaf) const;

  fs::path top_;
  Fd folder_;
  std::string draft_;
};

}  // namespace vprov
