#include "engine/diagnostics.h"

#include <fmt/core.h>

#include "base/formats/json_pointer.h"
#include "base/text.h"
#include "base/workers.h"
#include "config/node_volumes.h"
#include "config/objects.h"
#include "config/quantity.h"
#include "sdk/diagnostics.h"

namespace vprov::kubernetes {
namespace {

using Specs = std::vector<const MachineSpec*>;
using Rights = std::vector<std::pair<std::string, std::string>>;

// docs/kubernetes.md has them as a Role.
const Rights needed_rights{{"pods", "get list watch create delete"},
                           {claim_resource, "get list watch create delete"},
                           {"services", "get list create delete"},
                           {"configmaps", "get list create delete"},
                           {"pods/exec", "get create"},
                           {"events", "list watch"}};
const Rights rights_for_node_disks{{volume_resource, "get list watch create patch delete"}, {"nodes", "get"}};

// An empty `name_space` stands for the whole cluster.
std::vector<std::string> missing_rights(Api& api, const Rights& rights, const std::string& name_space) {
  std::vector<std::string> missing;
  for (const auto& [resource, verbs] : rights) {
    auto parts = split(resource, '/');
    parts.resize(2);
    for (const auto& verb : split(verbs, ' ')) {
      Json review{{"apiVersion", "authorization.k8s.io/v1"}, {"kind", "SelfSubjectAccessReview"}};
      review["spec"]["resourceAttributes"] = {
          {"namespace", name_space}, {"verb", verb}, {"resource", parts[0]}, {"subresource", parts[1]}};
      const auto answer = api.require(
          "ask for your rights", {"POST", "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", review});
      if (member(answer, "/status/allowed") != true) missing.push_back(fmt::format("{} {}", verb, resource));
    }
  }
  return missing;
}

std::string check_rights(Api& api) {
  const auto missing = missing_rights(api, needed_rights, api.context().name_space);
  if (missing.empty())
    return fmt::format("all that vprov needs in the namespace '{}'", api.context().name_space);
  throw Error(fmt::format("in the namespace '{}' you may not: {}", api.context().name_space, join(missing)),
              "Ask for the Role in docs/kubernetes.md, or set `namespace`.");
}

// A dry run passes pod security, limit ranges and webhooks as the real pod would.
std::string check_admission(Api& api, const Specs& machines) {
  std::set<std::string> tried;
  for (const auto* spec : machines.empty() ? Specs{nullptr} : machines) {
    auto settings = spec != nullptr ? read_pod_settings(*spec) : PodSettings{};
    if (settings.image.empty()) settings.image = "any";
    const auto pod = pod_for("doctor", "trial", settings, "agent", {"disk"});
    if (!tried.insert(to_text(pod)).second) continue;
    const auto reply = api.send({"POST", api.path("pods?dryRun=All"), pod});
    const auto reason = reply.message();
    if (reply.ok() || reason.find("exceeded quota") != std::string::npos) continue;
    throw Error(
        reason,
        reason.find("PodSecurity") == std::string::npos
            ? "Ask the cluster's administrator, or set another `namespace`."
            : fmt::format(
                  "kubectl label --overwrite namespace {} pod-security.kubernetes.io/enforce=privileged",
                  api.context().name_space));
  }
  return "the namespace takes the machines' pods";
}

// What is still to be created, by the names that quotas use.
std::map<std::string, double> needs_of(Site& site, const Specs& machines) {
  std::map<std::string, double> needs;
  const auto amount = [](const std::string& text) { return parse_quantity(text).value_or(0); };
  for (const std::string& resource : {std::string("pods"), claim_resource, std::string("services")}) {
    const auto existing = site.project().empty() ? std::map<std::string, Json>() : site.list(resource, {});
    if (resource == "pods" && existing.empty() && !machines.empty())
      needs["configmaps"] = needs["count/configmaps"] = 1;
    for (const auto* spec : machines) {
      if (existing.contains(object_name(site.project(), spec->name))) continue;
      const auto pod = read_pod_settings(*spec);
      needs["count/" + resource] = ++needs[resource];
      if (resource == claim_resource) {
        needs["requests.storage"] += amount(pod.storage);
        const auto prefix = pod.storage_class.value_or("") + ".storageclass.storage.k8s.io/";
        needs[prefix + "requests.storage"] += amount(pod.storage);
        ++needs[prefix + resource];
      }
      if (resource != "pods") continue;
      for (const std::string name : {"cpu", "memory"}) {
        needs[name] = needs["requests." + name] += amount(text_at(pod.resources, "/requests/" + name));
        needs["limits." + name] += amount(text_at(pod.resources, "/limits/" + name));
      }
    }
  }
  return needs;
}

std::string check_quota(Site& site, const Specs& machines) {
  const auto quotas = site.api().list_if_allowed(site.api().path("resourcequotas"), {});
  if (!quotas) return "not checked: you may not list resourcequotas";
  if (quotas->empty()) return "none";
  auto needs = needs_of(site, machines);
  std::vector<std::string> short_of;
  for (const auto& quota : *quotas) {
    // It counts only some pods, and the dry run has shown whether it takes one of these.
    if (!member(quota, "/spec/scopes").empty() || !member(quota, "/spec/scopeSelector").empty()) continue;
    for (const auto& [name, hard] : member(quota, "/spec/hard").items()) {
      const auto& all_used = member(quota, "/status/used");
      const auto used = all_used.contains(name) ? text_of(all_used[name]) : "0";
      const auto left = parse_quantity(text_of(hard)).value_or(0) - parse_quantity(used).value_or(0);
      if (needs[name] == 0 || needs[name] <= left + 1e-6) continue;
      const bool is_bytes = name.ends_with("memory") || name.ends_with("storage");
      short_of.push_back(fmt::format(
          "'{}' allows {} {}, of which {} is used, and the machines need {:.10g}{} more", name_of(quota),
          text_of(hard), name, used, needs[name] / (is_bytes ? 1 << 20 : 1), is_bytes ? "Mi" : ""));
    }
  }
  if (short_of.empty()) return "has room for the machines";
  throw Error(join(short_of, "; "), "Have it raised, or lower `cpus`, `memory` or `storage`.");
}

// For a class that makes no volumes, or for none. Nothing if the user may not look.
std::optional<std::size_t> machines_without_volume(Site& site, const std::string& storage_class,
                                                   const Specs& machines) {
  const auto volumes = site.api().list_if_allowed(site.api().path(volume_resource), {});
  if (!volumes) return std::nullopt;
  std::multiset<double> free;
  for (const auto& volume : *volumes) {
    if (text_at(volume, "/spec/storageClassName") == storage_class &&
        member(volume, "/status/phase") == "Available") {
      free.insert(parse_quantity(text_at(volume, "/spec/capacity/storage")).value_or(0));
    }
  }
  if (machines.empty()) return free.empty() ? 1 : 0;
  const auto claims = site.project().empty() ? std::map<std::string, Json>() : site.list(claim_resource, {});
  return std::ranges::count_if(machines, [&](const MachineSpec* spec) {
    if (claims.contains(object_name(site.project(), spec->name))) return false;
    const auto fitting = free.lower_bound(parse_quantity(read_pod_settings(*spec).storage).value_or(0));
    if (fitting == free.end()) return true;
    free.erase(fitting);
    return false;
  });
}

// A dry run shows it to a user whose rights end at the namespace.
std::string name_default_class(Api& api) {
  const auto reply =
      api.send({"POST", api.path(claim_resource + "?dryRun=All"), claim_for("doctor", "trial", {})});
  if (!reply.ok()) return "not checked: " + reply.message();
  const auto name = text_at(reply.json(), "/spec/storageClassName");
  return name.empty()
             ? "no default storage class, so each machine needs a PersistentVolume, which you may not list"
             : fmt::format("the storage class '{}'", name);
}

std::string check_storage(Site& site, const std::optional<std::string>& wanted, const Specs& machines) {
  const auto classes = site.api().list_if_allowed(storage_classes_path, {});
  if (!classes)
    return wanted ? "not checked: you may not list storageclasses" : name_default_class(site.api());
  std::vector<std::string> names;
  for (const auto& item : *classes) {
    const auto name = names.emplace_back(name_of(item));
    const auto& mark = member(item, "/metadata/annotations/storageclass.kubernetes.io~1is-default-class");
    if (wanted ? name != *wanted : mark != "true") continue;
    const auto provisioner = text_at(item, "/provisioner");
    const auto lacking = provisioner == "kubernetes.io/no-provisioner"
                             ? machines_without_volume(site, name, machines).value_or(0)
                             : 0;
    if (lacking == 0) return fmt::format("the storage class '{}', by {}", name, provisioner);
    throw Error(
        fmt::format("the storage class '{}' makes no volumes, and has no free one for {} of the machines",
                    name, lacking),
        "Create a PersistentVolume of at least its `storage` for each.");
  }
  if (!wanted && site.lacks_storage({}) && missing_rights(site.api(), rights_for_node_disks, "").empty()) {
    return fmt::format("no storage class, so each machine stays on its first node, with its files in {}",
                       node_disks_folder);
  }
  if (machines_without_volume(site, wanted.value_or(""), machines) == 0U) {
    return "no storage class, but there are volumes to claim";
  }
  throw Error(wanted ? fmt::format("the cluster has no storage class '{}'", *wanted)
                     : "the cluster has no default storage class, so the machines' files have no place",
              names.empty() ? "Install a provisioner of volumes, or create a PersistentVolume of at least "
                              "its `storage` for each machine."
                            : "Set `storage_class` to one of: " + join(names));
}

void diagnose_site(Site& site, const Specs& machines, std::vector<Diagnostic>& found) {
  auto& api = site.api();
  found.push_back(run_check("Kubernetes", [&] {
    const auto version = text_at(api.require("read its version", {.path = "/version"}), "/gitVersion");
    return fmt::format("{} at {}, by the context '{}'", version, api.context().server, api.context().name);
  }));
  if (!found.back().remedy.empty()) return;
  found.push_back(run_check("rights", [&] { return check_rights(api); }));
  if (found.back().remedy.empty()) {
    found.push_back(run_check("admission", [&] { return check_admission(api, machines); }));
    found.push_back(run_check("quota", [&] { return check_quota(site, machines); }));
  }
  std::map<std::optional<std::string>, Specs> by_class;
  bool uses_rsync = false;
  for (const auto* spec : machines) {
    const auto pod = read_pod_settings(*spec);
    by_class[pod.storage_class].push_back(spec);
    uses_rsync |= !pod.rsync_folders.empty();
  }
  if (by_class.empty()) by_class[std::nullopt];
  for (const auto& group : by_class) {
    found.push_back(run_check("storage", [&] { return check_storage(site, group.first, group.second); }));
  }
  if (uses_rsync) found.push_back(check_program("rsync", "rsync"));
}

}  // namespace

std::vector<Diagnostic> diagnose_cluster(Sites& sites, const Specs& machines) {
  std::map<Site*, Specs> groups;
  const auto problems = problems_of([&] {
    for (const auto* spec : machines) groups[&sites.of(*spec)].push_back(spec);
    if (machines.empty()) groups[&sites.open("", "")];
  });
  if (!problems.empty()) return {failed_diagnostic("kubeconfig", problems.front())};
  std::vector<Diagnostic> found;
  for (const auto& [site, specs] : groups) diagnose_site(*site, specs, found);
  return found;
}

}  // namespace vprov::kubernetes
