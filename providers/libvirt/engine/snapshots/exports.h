#pragma once

#include "engine/daemons.h"
#include "sdk/exports.h"
#include "sdk/provider.h"

namespace vprov::libvirt {

// Each volume travels as a file whose name ends in its format. Memory does not: libvirt would refuse it for
// another machine, and it holds a definition that libvirt would carry out as root.
class VolumeExports : public Exports {
 public:
  VolumeExports(const Owner& owner, Daemons& daemons) : owner_(owner), daemons_(daemons) {}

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
  Daemons& daemons_;
};

}  // namespace vprov::libvirt
