#pragma once

#include <map>
#include <string>
#include <vector>

// Docker writes /etc/hosts, /etc/resolv.conf and /etc/hostname anew at each start of a container.
namespace vprov::docker {

// One of those files.
struct EtcFile {
  std::string generated;  // As Docker wrote it.
  std::string edited;     // As it was last seen.
};

// What vprov stores of them. It may come from an imported snapshot or a registry.
struct EtcRecord {
  std::string run;
  std::map<std::string, EtcFile> files;  // By name.

  // CBOR, because the files need not be UTF-8.
  std::string bytes() const;
  static EtcRecord parse(std::string_view bytes);
};

// The text of each of `names`, from a guest's lines of NAME:LINE.
std::map<std::string, std::string> parse_etc_listing(std::string_view lines,
                                                     const std::vector<std::string>& names);

// `fresh`, which Docker has written since, with the same edits. The lines that vprov keeps in /etc/hosts are
// no edits: they stay as `fresh` has them.
std::string reapply_edits(const std::string& name, const EtcFile& old, const std::string& fresh);

}  // namespace vprov::docker
