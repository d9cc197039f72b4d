#pragma once

#include "ops/session/selection.h"

namespace vprov::ops {

struct DestroyOptions {
  Selectors machines;
  bool asks = true;
  bool hooks = true;  // Whether the `on_destroy` steps run.
  bool syncs = true;  // Otherwise what is only in the guests' copies of folders is given up.
  bool halt_first = false;
  bool parallel = true;
};

struct DestroyResult {
  std::size_t destroyed = 0;
  std::size_t declined = 0;
};

// It destroys nothing if a machine's last changes cannot be fetched, or if an `on_destroy` step fails, for
// which it throws StepsFailed.
DestroyResult destroy(Session& session, const DestroyOptions& options);

// The same for machines that exist and have been observed. It does not ask, and their logs stay.
void destroy_existing(Session& session, const std::vector<std::string>& names,
                      const DestroyOptions& options = {});

// Drops the kept stages of destroyed machines that no other needs. `step_order` is null without the file.
void drop_unread_kept_stages(Session& session, const plan::StepOrder* step_order);

}  // namespace vprov::ops
