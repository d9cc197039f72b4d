#pragma once

#include <functional>

#include "engine/connection.h"
#include "sdk/exports.h"
#include "sdk/provider.h"

namespace vprov::libvirt {

using Connect = std::function<const Connection&(const Instance&)>;

// Each volume travels as a file whose name ends in its format. Memory does not: libvirt would refuse it for
// another machine, and it holds a definition that libvirt would carry out as root.
class VolumeExports : public Exports {
 public:
  VolumeExports(const Owner& owner, const Connect& connect) : owner_(owner), connect_(connect) {}

  Json export_copy(const Instance& machine, const SavedDisks& saved, const fs::path& folder,
                   Task& task) override;
  Json import_copy(Instance& machine, const Json& notes, const fs::path& folder, const std::string& id,
                   Task& task) override;
  void check_image_name(const std::string& /*name*/) override {
    throw Error("a machine without a box cannot be packaged, since vprov cannot log in to reset it");
  }
  BoxParts make_box(const Instance& machine, const fs::path& folder, Task& task) override;

 private:
  const Owner& owner_;
  const Connect& connect_;
};

}  // namespace vprov::libvirt
