#include "state/global_id.h"

#include "base/formats/digest.h"

namespace vprov {

std::string global_id(const std::string& project_id, const std::string& machine) {
  return hex_digest(project_id + machine).substr(0, global_id_digits);
}

}  // namespace vprov
