#include "box/store/import.h"

#include <fmt/core.h>

#include "base/formats/digest.h"
#include "box/format/contents.h"
#include "box/format/unpack.h"
#include "box/store/workspace.h"

namespace vprov::box {
namespace {

void verify(const fs::path& file, const IncomingBox& incoming) {
  for (const auto& checksum : incoming.checksums) {
    const auto actual = hex_digest_of_file(file, checksum.algorithm.c_str());
    if (actual == checksum.digits) continue;
    throw WrongChecksum(fmt::format("{} has the wrong {} checksum: expected {}, got {}", incoming.box.source,
                                    checksum.algorithm, checksum.digits, actual),
                        "Nothing was stored. The file has changed or is damaged; ask whoever publishes it.");
  }
}

void require_match(std::string& expected, const std::string& actual) {
  if (expected.empty()) expected = actual;
  if (!actual.empty() && actual != expected) {
    throw Error(fmt::format("it is made for {}, not {}", actual, expected));
  }
}

// Fills `draft` with the box's files and drives.
BoxImage prepare(const fs::path& file, const fs::path& draft, StoredBox& box, Task& task) {
  box.files = draft / "files";
  const auto contents =
      unpack(file, box.files, task) == Packing::archive
          ? Contents::of(box.files)
          : Contents{.format = BoxImage::Format::cloud_image, .disks = {box.files / lone_image_name}};
  require_match(box.variant.provider, contents.provider());
  require_match(box.variant.architecture, contents.architecture);
  BoxImage image{.format = contents.format, .drives = contents.prepare_drives(draft, task)};
  for (std::size_t i = 0; i < contents.disks.size(); ++i) {
    if (contents.disks[i] != image.drives[i].file) fs::remove(contents.disks[i]);  // It was converted.
  }
  return image;
}

}  // namespace

void import_box(const fs::path& file, const IncomingBox& incoming, IfStored if_stored, Task& task) {
  verify(file, incoming);
  const Workspace workspace;
  const auto draft = workspace / "box";
  auto box = incoming.box;
  BoxImage image;
  try {
    image = prepare(file, draft, box, task);
  } catch (const Error& error) {
    const auto& problem = error.problems().front();
    throw Error(fmt::format("cannot add a box from {}: {}", box.source, problem.what), problem.hint);
  }
  store(box, std::move(image), draft, if_stored, task);
  task.say("Stored the box " + box.str());

  const auto usual = find_stored(box.name, {.architecture = box.variant.architecture});
  if (box.catalog.empty() && usual && usual->variant != box.variant) {
    task.warn(fmt::format("A Vagrantfile that asks for no version still gets {}.", usual->str()));
  }
}

}  // namespace vprov::box
