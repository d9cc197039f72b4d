#include "box/store/repackage.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "box/format/disk.h"
#include "box/format/ovf.h"
#include "box/format/pack.h"
#include "box/format/unpack.h"
#include "box/store/record.h"
#include "box/store/workspace.h"

namespace vprov::box {
namespace {

// Adds what vprov's store does not keep as the box had it. The files for that are made in `scratch`.
void restore_original_format(const StoredBox& box, const Workspace& scratch, PackedFiles& files, Task& task) {
  const auto image = Record::read(box.files.parent_path()).value().image;
  if (image.format == BoxImage::Format::virtualbox) {
    const auto names = Ovf::in(box.files).disks;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const auto disk = scratch / fmt::format("disk-{}.vmdk", i);
      convert_to_vmdk(image.drives.at(i).file, disk, task);
      files[fs::path(names[i]).lexically_normal()] = disk;
    }
    // A manifest has the checksums of the disks as they were.
    std::erase_if(files, [](const auto& file) { return file.first.extension() == ".mf"; });
  } else if (image.format == BoxImage::Format::cloud_image) {
    constexpr std::uint64_t gibibyte = 1U << 30U;
    const auto& drive = image.drives.front();
    Json metadata = {{"provider", libvirt_format},
                     {"format", "qcow2"},
                     {"virtual_size", (drive.virtual_size + gibibyte - 1) / gibibyte},
                     {"cloud_image", true}};
    if (!box.variant.architecture.empty()) metadata["architecture"] = box.variant.architecture;
    write_atomically(scratch / "metadata.json", to_text(metadata) + "\n");
    files = {{"metadata.json", scratch / "metadata.json"}, {"box.img", drive.file}};
  }
}

}  // namespace

StoredBox find_to_repackage(const std::string& name, const std::string& provider, const std::string& version,
                            const std::string& architecture) {
  const auto boxes = matching_boxes(name, Constraint::parse(version), provider, architecture);
  const auto* native = best_of(boxes, {.provider = provider});
  if (native != nullptr && !provider.empty() && !version.empty()) return *native;
  const auto differs = [&](const StoredBox& box) { return box.variant != boxes.front().variant; };
  if (std::ranges::none_of(boxes, differs)) return boxes.front();
  throw Error(fmt::format("the box '{}' is stored several times: {}", name, describe_variants(boxes)),
              "Choose one by its provider and version, or with --architecture.");
}

void repackage(const StoredBox& box, const fs::path& file, Task& task) {
  require_free_name(file);
  PackedFiles files;
  for (const auto& entry : fs::recursive_directory_iterator(box.files)) {
    const auto name = entry.path().lexically_relative(box.files);
    // A link to a disk that was moved elsewhere would make a box without that disk.
    const bool leaves = entry.is_symlink() && !confined(name.parent_path() / fs::read_symlink(entry.path()));
    if (leaves && !entry.is_regular_file()) {
      throw Error(fmt::format("the link {} leads to no file", entry.path().string()),
                  "Correct or remove it.");
    }
    files[name] = leaves ? fs::canonical(entry.path()) : entry.path();
  }
  const Workspace scratch;
  if (box.owner == StoredBox::Owner::vprov) restore_original_format(box, scratch, files, task);
  pack(files, file, task);
}

}  // namespace vprov::box
