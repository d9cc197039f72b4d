#include "vagrantfile/config_view.h"

#include <algorithm>

#include "model/project.h"
#include "model/script_rules.h"
#include "vagrantfile/config_secrets.h"

namespace vprov::ruby {
namespace {

// Null if it is missing, which iterates as an empty list.
const Json& member(const Json& row, const char* key) {
  static const Json missing;
  const auto found = row.find(key);
  return found == row.end() ? missing : *found;
}

Json list_of(const Json& rows, const auto& convert) {
  auto list = Json::array();
  for (const auto& row : rows) list.push_back(convert(row));
  return list;
}

Json names_of(const Json& mentions) {
  return list_of(mentions, [](const Json& mention) { return mention.at("name"); });
}

// The members of `source` that have a value, replacing those of `target`.
void copy_members(Json& target, const Json& source, std::initializer_list<const char*> keys) {
  for (const auto* key : keys) {
    if (!member(source, key).is_null()) target[key] = source.at(key);
  }
}

Json take_member(Json& object, const char* key) {
  auto value = member(object, key);
  object.erase(key);
  return value;
}

// Settings as an object from names to values.
Json values_of(const Json& settings) {
  auto values = Json::object();
  for (const auto& row : member(settings, "values")) values[row.at(0).get<std::string>()] = row.at(1);
  for (const auto& row : member(settings, "calls")) {
    values["calls"].push_back({{"name", row.at(0)}, {"arguments", row.at(1)}, {"keywords", row.at(2)}});
  }
  return values;
}

void show_watch(Json& shown, const Json& row) {
  const auto& watch = member(row, "watch");
  for (const auto& path : member(watch, "paths")) shown["watch"].push_back(path);
  for (const auto& name : names_of(member(watch, "stages"))) shown["watch"].push_back(name);
}

Json stage_view(const Json& row) {
  auto shown = row;
  if (row.contains("after")) shown["after"] = names_of(row.at("after"));
  if (row.contains("last")) shown["last"] = row.at("last").at("options").front();
  shown.erase("watch");
  show_watch(shown, row);
  return shown;
}

Json forward_of_vagrant(const std::string& id, int guest, int host) {
  return {{"guest", guest}, {"host", host},         {"host_ip", "127.0.0.1"},
          {"id", id},       {"auto_correct", true}, {"protocol", "tcp"}};
}

Json network_view(const Json& row) {
  auto shown = row.contains("unused")
                   ? row.at("as_written")
                   : Json{{"type", row.at("type")}, {"options", values_of(row.at("options"))}};
  auto& options = shown.at("options");
  if (shown.at("type") != "forwarded_port") options.erase("protocol");
  std::string default_id;
  for (const auto* key : {"host_ip", "protocol", "host"}) {
    const auto& part = member(options, key);
    if (!part.is_null()) default_id += part.is_string() ? part.get<std::string>() : part.dump();
  }
  if (member(options, "id") == default_id) options.erase("id");
  return shown;
}

// As Vagrant lists them: without its own forward for SSH, but with those for WinRM.
Json networks_view(const Json& rows, const Json& vm) {
  auto shown = Json::array();
  const nlohmann::json ssh = forward_of_vagrant("ssh", 22, 2222);
  for (const auto& row : rows) {
    auto network = network_view(row);
    if (nlohmann::json(network.at("options")) != ssh) shown.push_back(std::move(network));
  }
  if (member(vm, "communicator") != "winrm") return shown;
  for (const auto& forward :
       {forward_of_vagrant("winrm", 5985, 55985), forward_of_vagrant("winrm-ssl", 5986, 55986)}) {
    const auto replaces = [&](const Json& own) {
      return member(own.at("options"), "id") == forward.at("id");
    };
    if (std::none_of(shown.begin(), shown.end(), replaces)) {
      shown.push_back({{"type", "forwarded_port"}, {"options", forward}});
    }
  }
  return shown;
}

Json folder_view(const Json& row) {
  auto settings = values_of(member(row, "options"));
  settings["guestpath"] = member(row, "guest");
  settings.update(row.at("as_written"));
  const auto disabled = take_member(settings, "disabled");
  Json shown{{"host", take_member(settings, "hostpath")},
             {"guest", take_member(settings, "guestpath")},
             {"type", take_member(settings, "type")},
             {"disabled", !disabled.is_null() && disabled != false}};
  mask_passwords(settings);
  shown["settings"] = std::move(settings);
  return shown;
}

Json disk_view(const Json& row) {
  Json shown{{"type", row.at("type")}, {"options", values_of(row.at("options"))}};
  mask_passwords(shown);
  return shown;
}

Json providers_view(const Json& blocks) {
  auto shown = Json::object();
  for (const auto& block : blocks.items()) {
    mask_passwords(shown[block.key()] = values_of(block.value()), {"image", "cmd"});
  }
  // Vagrant reads VirtualBox's sizes back as numbers.
  for (const auto* size : {"memory", "cpus"}) {
    const auto& value = member(member(shown, "virtualbox"), size);
    if (!value.is_string()) continue;
    const auto number = Json::parse(value.get<std::string>(), nullptr, false);
    if (number.is_number_unsigned()) shown["virtualbox"][size] = number;
  }
  return shown;
}

Json trigger_view(const Json& row) {
  auto shown = row.value("as_written", Json::object());
  mask_passwords(shown);
  for (const std::string event : row.at("events")) {
    const auto space = event.find(' ');
    shown["timing"] = event.substr(0, space);
    shown["events"].push_back(event.substr(space + 1));
  }
  // A plugin's own trigger has no settings to tell it by.
  if (!row.contains("as_written")) shown["name"] = row.at("step").at("type");
  shown["where"] = row.at("step").at("where");
  return shown;
}

// The options that a type shows even if the file leaves them out.
Json default_options(const std::string& type) {
  static const auto defaults = [] {
    auto all = Json::parse(R"({
      "shell": {"inline": null, "path": null, "args": null, "env": {}, "privileged": true},
      "wait": {"inline": null, "path": null},
      "file": {"source": null, "destination": null},
      "ansible": {"playbook": null, "limit": null},
      "ansible_local": {"playbook": null, "limit": null}})");
    all["wait"]["timeout"] = static_cast<int>(default_wait_timeout);
    all["wait"]["interval"] = default_wait_interval;
    return all;
  }();
  return defaults.value(type, Json::object());
}

class ConfigView {
 public:
  explicit ConfigView(const Json& exported) : exported_(exported) {}

  Json whole() const {
    auto groups = Json::object();
    for (const auto& group : exported_.at("groups").items()) {
      // The export makes a group of each regexp in an `after`.
      if (!group.key().starts_with('/')) append(groups, group.key(), group.value());
    }
    return {{"machines", list_of(exported_.at("machines"), [&](const Json& row) { return machine(row); })},
            {"stages", list_of(exported_.at("stages"), stage_view)},
            {"tests", exported_.at("tests")},
            {"groups", groups}};
  }

 private:
  Json machine(const Json& row) const {
    const auto& spec = row.at("spec");
    auto vm = values_of(spec.at("vm"));
    const auto& etc_hosts = member(spec, "etc_hosts");
    copy_members(vm, etc_hosts, {"aliases"});
    if (etc_hosts.contains("extra_lines")) vm["extra_hosts"] = etc_hosts.at("extra_lines");
    if (!row.value("post_up_message", "").empty()) vm["post_up_message"] = row.at("post_up_message");
    Json settings{{"vm", vm}, {"ssh", values_of(spec.at("ssh"))}};
    settings.update(row.at("as_written"));
    mask_passwords(settings);
    auto triggers = list_of(row.at("triggers"), trigger_view);
    for (const auto& trigger : member(exported_, "triggers")) triggers.push_back(trigger_view(trigger));
    return {{"name", spec.at("name")},
            {"primary", row.at("primary")},
            {"autostart", row.at("autostart")},
            {"provider", spec.at("provider")},
            {"box", member(vm, "box")},
            {"box_version", member(vm, "box_version")},
            {"hostname", member(vm, "hostname")},
            {"networks", networks_view(spec.at("networks"), vm)},
            {"synced_folders", list_of(spec.at("folders"), folder_view)},
            {"provisioners", steps(row.at("steps"))},
            {"providers", providers_view(spec.at("providers"))},
            {"after", names_of(row.at("after"))},
            {"disks", list_of(spec.at("disks"), disk_view)},
            {"on_error", blocks(row.at("on_error"), "stage")},
            {"on_destroy", blocks(row.at("on_destroy"), "stage")},
            {"tests", blocks(row.at("tests"), "name")},
            {"triggers", triggers},
            {"settings", settings}};
  }

  Json blocks(const Json& rows, const char* name_key) const {
    return list_of(rows, [&](const Json& row) {
      Json shown{{name_key, row.at("stage")}, {"provisioners", steps(row.at("steps"))}};
      copy_members(shown, row, {"run_on", "recover"});
      return shown;
    });
  }

  Json steps(const Json& rows) const {
    return list_of(rows, [&](const Json& row) {
      Json shown{{"name", member(row, "name")}, {"type", row.at("type")}, {"run", "once"}};
      auto own = options(row);
      own.erase("name");
      own.erase("type");
      shown.update(own);
      copy_members(shown, row, {"run", "retries", "timeout"});
      show_watch(shown, row);
      copy_members(shown, row, {"stage", "where"});
      return shown;
    });
  }

  Json options(const Json& step) const {
    const bool in_ruby = step.contains("handle");
    const auto& given = member(step, "options");
    auto shown = default_options(step.at("type"));
    if (!given.is_null()) shown.update(with_references(in_ruby ? given.at("settings") : given));
    shown.update(step.value("as_written", Json::object()), true);
    if (in_ruby && member(given, "sensitive") == true) mask_every_value(shown);
    // What a shell step takes is secret only if the file says so.
    if (step.at("type") == "shell") {
      mask_passwords(shown, {"inline", "path", "args", "env"});
    } else {
      mask_passwords(shown, {"inline", "source", "destination", "playbook", "limit"});
    }
    return shown;
  }

  Json with_references(Json value) const {
    if (const auto index = reference_in(value)) {
      return {{"reference", exported_.at("references").at(*index).at("text")}};
    }
    if (value.is_structured()) {
      for (auto& item : value) item = with_references(std::move(item));
    }
    return value;
  }

  const Json& exported_;
};

}  // namespace

Json config_view(const Json& exported) {
  return mask_listed_secrets(ConfigView(exported).whole());
}

}  // namespace vprov::ruby
