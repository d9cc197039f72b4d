#include "cache/sharing.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/formats/bounded_json.h"
#include "base/formats/digest.h"
#include "base/formats/json_pointer.h"
#include "base/text.h"
#include "box/download/oci.h"
#include "box/format/disk.h"
#include "box/format/document.h"
#include "box/format/pack.h"
#include "box/format/unpack.h"
#include "box/store/workspace.h"

namespace vprov::cache {
namespace {

constexpr const char* description_file = "image.json";
constexpr std::size_t largest_output = std::size_t{256} << 20;

// An image fits only the very build that it was made on.
box::Address address_of(const Entry& entry, const Entry* parent, const std::string& repository) {
  const auto tag = parent == nullptr ? entry.key : entry.key + "-on-" + parent->build;
  return {fmt::format("oci://{}:{}", repository, tag), "/"};
}

Parcel parcel_in(const fs::path& folder, const std::string& repository, const Entry& entry) {
  Parcel parcel{repository, "vprov-" + entry.build, folder / "parcel"};
  make_private_folder(parcel.folder);
  return parcel;
}

bool consists_of(std::string_view text, std::string_view letters) {
  return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos;
}

}  // namespace

Json read_description(const fs::path& folder, Entry& draft) {
  for (const auto& file : fs::recursive_directory_iterator(folder)) {
    if (file.is_symlink()) throw Error("it holds a symbolic link, which no cached image has");
    if (file.path().parent_path() == folder / "parcel" && file.path().extension() == ".qcow2")
      box::inspect_qcow2(file);
  }
  const auto description = parse_json_output(
      box::read_limited(folder / description_file, box::largest_description, "its description"));
  const auto& built = member(description, "/built");
  draft.build = text_at(description, "/build");
  if (text_at(description, "/key") != draft.key || !built.is_number_integer() ||
      draft.build.size() != draft.image.id.size() || !consists_of(draft.build, "0123456789abcdef")) {
    throw Error("it is not the image that its tag names");
  }
  draft.built = std::clamp<Milliseconds>(built, 0, now());
  return member(description, "/notes");
}

void check_repository(const std::string& repository) {
  const auto slash = repository.find('/');
  const auto registry = repository.substr(0, slash);
  const auto path = slash == std::string::npos ? "" : repository.substr(slash + 1);
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyz0123456789.-";
  if (box::is_registry(registry) && consists_of(lower_case(registry), fmt::format("{}:[]", plain)) &&
      consists_of(path, fmt::format("{}_/", plain)) && std::ranges::count(split(path + "/.", '/'), "") == 0 &&
      path.find("..") == std::string::npos) {
    return;
  }
  throw Error(fmt::format("'{}' is not the name of a repository", repository),
              "Write it like registry.example.org/team/cache: in lower case, with no scheme and no tag.");
}

void push(const Entry& entry, const Entry* parent, const std::string& repository, StageImages& images,
          Task& task) {
  const box::Workspace workspace;
  auto parcel = parcel_in(workspace / "", repository, entry);
  images.send(entry.image, parcel, task);
  write_atomically(
      workspace / description_file,
      to_text({{"key", entry.key}, {"build", entry.build}, {"built", entry.built}, {"notes", parcel.notes}}));

  box::PackedFiles files{{description_file, workspace / description_file}};
  for (const auto& folder : {parcel.folder, entry.outputs_folder()}) {
    if (!fs::exists(folder)) continue;
    for (const auto& file : fs::recursive_directory_iterator(folder)) {
      files[file.path().lexically_relative(folder.parent_path())] = file;
    }
  }
  box::pack(files, workspace / "layer", task);
  box::push_layer(workspace / "layer", address_of(entry, parent, repository), workspace / "oci", task);
}

bool pull(Entry& draft, const Entry* parent, const std::string& repository, const Instance& start,
          StageImages& images, Task& task) {
  const box::Workspace workspace;
  make_private_folder(workspace / "oci");
  const auto content = workspace / "content";
  try {
    const auto layers =
        box::pull_layers(address_of(draft, parent, repository), {}, {}, workspace / "oci", task);
    box::unpack(layers.front(), content, task);
    fs::remove(layers.front());
  } catch (const box::NotInRegistry&) {
    return false;
  }
  auto notes = read_description(content, draft);
  auto parcel = parcel_in(content, repository, draft);
  parcel.notes = std::move(notes);
  draft.size = images.receive(start, parcel, draft.image, task);
  for (const auto& step : box::entries_of(content / "outputs")) {
    for (const auto& file : box::entries_of(step)) {
      write_atomically(draft.outputs_folder() / step.filename() / file.filename(),
                       box::read_limited(file, largest_output, "an output"));
    }
  }
  return true;
}

}  // namespace vprov::cache
