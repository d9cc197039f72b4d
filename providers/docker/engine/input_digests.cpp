#include "engine/input_digests.h"

#include "base/formats/digest.h"
#include "base/text.h"
#include "config/env_file.h"
#include "engine/storage/images.h"

namespace vprov::docker {

InputDigests::InputDigests(const Owner& owner, const std::string& machine)
    : root_(owner.root),
      dockerfile_(owner.folder / "builds" / file_name_for(machine)),
      env_files_(owner.folder / "env-files" / file_name_for(machine)) {}

void InputDigests::note_dockerfile(const ImageSource& source) const {
  if (!source.build_dir.empty()) write_atomically(dockerfile_, digest(source));
}

void InputDigests::note_env_files(const ContainerSpec& container_spec) const {
  if (!container_spec.env_files.empty()) write_atomically(env_files_, digest(container_spec));
}

bool InputDigests::dockerfile_changed(const ImageSource& source) const {
  return !source.build_dir.empty() && fs::exists(dockerfile_) && read_file(dockerfile_) != digest(source);
}

bool InputDigests::env_files_changed(const ContainerSpec& container_spec) const {
  return !container_spec.env_files.empty() &&
         (!fs::exists(env_files_) || read_file(env_files_) != digest(container_spec));
}

void InputDigests::remove() const {
  fs::remove(dockerfile_);
  fs::remove(env_files_);
}

std::string InputDigests::digest(const ImageSource& source) const {
  const auto file = dockerfile_of(source, root_);
  return fs::exists(file) ? hex_digest_of_file(file) : "";
}

std::string InputDigests::digest(const ContainerSpec& container_spec) const {
  return hex_digest(join(read_env_files(container_spec, root_), "\n"));
}

}  // namespace vprov::docker
