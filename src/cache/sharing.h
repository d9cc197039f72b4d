#pragma once

#include "cache/index/entry.h"
#include "sdk/stage_images.h"

// Images in an OCI registry. Each is one artifact, with its outputs and what its provider has put in the
// parcel.
namespace vprov::cache {

// Throws unless it is like "REGISTRY/REPO".
void check_repository(const std::string& repository);

// Checks a pulled image that has been unpacked in `folder`, and fills in the draft's build. Returns the
// provider's notes.
Json read_description(const fs::path& folder, Entry& draft);

// `parent` is the entry below, or null.
void push(const Entry& entry, const Entry* parent, const std::string& repository, StageImages& images,
          Task& task);

// Fills in the draft's image, outputs and build. False if the repository has none for its key and its parent.
bool pull(Entry& draft, const Entry* parent, const std::string& repository, const Instance& start,
          StageImages& images, Task& task);

}  // namespace vprov::cache
