#include "run/format_1.h"

#include "plan/changes/fingerprint.h"

namespace vprov::run {
namespace {

Fingerprint upgraded(Fingerprint fingerprint, const plan::OrderedStep& ordered, HostFiles& files) {
  const auto upgrade = [&](const std::string& part, const std::string& path, auto before, auto now) {
    const auto found = fingerprint.find(part);
    if (found != fingerprint.end() && found->second == (files.*before)(path))
      found->second = (files.*now)(path);
  };
  if (const auto* upload = ordered.step->as<Upload>()) {
    upgrade(plan::uploaded_files_part, upload->source, &HostFiles::tree_digest_of_format_1,
            &HostFiles::tree_digest);
  }
  auto patterns = ordered.step->watch.paths;
  if (ordered.staged()) std::ranges::copy(ordered.stage->watch.paths, std::back_inserter(patterns));
  for (const auto& pattern : patterns) {
    upgrade(plan::watched_path_part(pattern), pattern, &HostFiles::glob_digest_of_format_1,
            &HostFiles::glob_digest);
  }
  return fingerprint;
}

}  // namespace

void upgrade_fingerprints(const plan::StepOrder& step_order, plan::RecordsByMachine& all, HostFiles& files) {
  for (plan::MachineIndex machine = 0; machine < all.size(); ++machine) {
    for (std::size_t position = 0; position < step_order.steps(machine).size(); ++position) {
      const auto& record = all[machine].record(position);
      if (record.fingerprint_format != 1 || record.fingerprint.empty()) continue;
      all[machine].set_fingerprint(position,
                                   upgraded(record.fingerprint, step_order.at({machine, position}), files));
    }
  }
}

}  // namespace vprov::run
