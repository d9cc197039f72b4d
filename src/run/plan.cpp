#include "run/plan.h"

#include "plan/select_targets.h"

namespace vprov::run {
namespace {

std::set<std::string> present_machines(const plan::Request& request) {
  auto present = request.created;
  present.insert(request.targets.begin(), request.targets.end());
  return present;
}

std::set<std::string> machines_read_by_address(const Project& project) {
  std::set<std::string> names;
  std::set<std::size_t> selections;
  for (const auto& reference : project.references) {
    if (reference.kind == Reference::Kind::address) names.insert(reference.machine);
    if (reference.kind == Reference::Kind::addresses) selections.insert(reference.selection);
  }
  for (const auto index : selections) {
    names.insert(project.selections[index].begin(), project.selections[index].end());
  }
  return names;
}

}  // namespace

Plan::Plan(const Project& project, plan::Request asked, Cluster& cluster)
    : request(std::move(asked)),
      step_order(project, present_machines(request)),
      records(step_order, cluster, request.created),
      graph(plan::select_targets(request, step_order, records.all())) {
  records.note_first_downloads(request.downloads);
}

std::vector<const MachineSpec*> Plan::machines() const {
  std::vector<const MachineSpec*> specs;
  for (plan::MachineIndex machine = 0; machine < step_order.machine_count(); ++machine) {
    if (graph.nodes[graph.boots[machine]].included) specs.push_back(&step_order.machine(machine).spec);
  }
  return specs;
}

std::vector<const MachineSpec*> Plan::machines_with_addresses() const {
  std::set<std::string> providers;
  for (const auto* spec : machines()) providers.insert(spec->provider);
  const auto read = machines_read_by_address(step_order.project());
  std::vector<const MachineSpec*> specs;
  for (plan::MachineIndex machine = 0; machine < step_order.machine_count(); ++machine) {
    const auto& spec = step_order.machine(machine).spec;
    const bool neighbour = step_order.is_active(machine) && providers.contains(spec.provider);
    if (neighbour || read.contains(spec.name) || request.created.contains(spec.name)) specs.push_back(&spec);
  }
  return specs;
}

}  // namespace vprov::run
