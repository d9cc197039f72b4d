#include "box/request.h"

#include <fmt/core.h>

#include "base/environment.h"
#include "base/text.h"
#include "box/format/document.h"

namespace vprov::box {
namespace {

// Gives each setting that is present to a function, and notes what that throws, with the setting's line.
class SettingReader {
 public:
  SettingReader(const Settings& vm, Findings& findings) : vm_(vm), findings_(findings) {}

  void with(std::string_view name, const std::function<void(const Setting&)>& use) const {
    const auto* setting = vm_.find(name);
    try {
      if (setting != nullptr) use(*setting);
    } catch (const Error& error) {
      findings_.error({error.problems().front().what, setting->where, error.problems().front().hint});
    }
  }

 private:
  const Settings& vm_;
  Findings& findings_;
};

void read_download_options(const Setting& setting, Access& access, Findings& findings) {
  if (!setting.value.is_object())
    throw Error("'box_download_options' must be a hash", "Write it like { \"user-agent\" => \"lab\" }.");
  for (const auto& item : setting.value.items()) {
    const Setting option{item.key(), item.value(), setting.where};
    if (option.value == false || option.value.is_null()) continue;
    if (option.name == "insecure") {
      access.insecure = true;
    } else if (option.name == "location-trusted") {
      access.trust_redirects = true;
    } else if (Access::understands(option.name)) {
      for (const auto& value : option.texts()) access.options.emplace(option.name, value);
    } else {
      findings.notice({fmt::format("the download option '{}' has no effect", option.name), setting.where,
                       "docs/boxes.md lists those that do."});
    }
  }
}

void read_access(const SettingReader& read, Request& request, Findings& findings) {
  auto& access = request.access;
  read.with("box_download_insecure", [&](const Setting& setting) { access.insecure = setting.flag(); });
  read.with("box_download_location_trusted",
            [&](const Setting& setting) { access.trust_redirects = setting.flag(); });
  read.with("box_download_ca_cert",
            [&](const Setting& setting) { request.use_certificate("cacert", setting.text()); });
  read.with("box_download_ca_path",
            [&](const Setting& setting) { request.use_certificate("capath", setting.text()); });
  read.with("box_download_client_cert",
            [&](const Setting& setting) { request.use_certificate("cert", setting.text()); });
  read.with("box_download_options",
            [&](const Setting& setting) { read_download_options(setting, access, findings); });
}

void read_checksum(const SettingReader& read, const Settings& vm, Request& request) {
  read.with("box_download_checksum", [&](const Setting& setting) {
    if (setting.text().empty()) return;
    request.checksum = Checksum::parse(setting.text(), vm.text("box_download_checksum_type"));
  });
}

void note_idle_settings(const SettingReader& read, Findings& findings) {
  const auto note_if_true = [&](std::string_view name, const char* hint) {
    read.with(name, [&](const Setting& setting) {
      if (setting.flag()) findings.notice({fmt::format("'{}' has no effect", name), setting.where, hint});
    });
  };
  note_if_true("box_check_update",
               "A stored box is used without asking the network. 'vprov box outdated' checks.");
  note_if_true("box_download_disable_ssl_revoke_best_effort", "It applies to Windows hosts alone.");
}

}  // namespace

Request Request::from(const Settings& vm, const fs::path& root, Findings& findings) {
  Request request{.folder = root, .obeys_user_table = true};
  const SettingReader read(vm, findings);
  if (vm.find("box") == nullptr) {
    findings.error(
        {"the machine has no box", vm.where, "Set config.vm.box, for example to \"debian/bookworm64\"."});
  }
  read.with("box", [&](const Setting& setting) {
    const auto name = setting.text();
    check_name(name);
    request.sources = {name};
    request.name = (name.starts_with("http") || name.starts_with("oci")) && Address::is_url(name)
                       ? Address(name, root).without_login()
                       : name;
  });
  read.with("box_url", [&](const Setting& setting) {
    auto sources = setting.texts();
    std::erase(sources, "");
    if (!sources.empty()) request.sources = std::move(sources);
  });
  read.with("box_server_url", [&](const Setting& setting) {
    const auto server = setting.text();
    if (request.server.empty()) request.server = server;
  });
  read.with("box_version",
            [&](const Setting& setting) { request.wanted.versions = Constraint::parse(setting.text()); });
  read.with("box_architecture", [&](const Setting& setting) {
    request.wanted.architecture = architecture_named(setting.text());
  });
  read_access(read, request, findings);
  read_checksum(read, vm, request);
  note_idle_settings(read, findings);
  return request;
}

Request Request::from(const Settings& vm, const fs::path& root) {
  Findings findings;
  auto request = from(vm, root, findings);
  findings.throw_errors();
  return request;
}

void Request::use_certificate(const std::string& option, const std::string& path) {
  access.options.emplace(option, expand_path(path, folder));
}

void check_name(const std::string& name) {
  if (trim(name).empty())
    throw Error("the name of the box is empty", "Give one such as \"debian/bookworm64\".");
  if (printable(name) != name || Json::parse(to_text(name)) != name) {
    throw Error(fmt::format("the name of a box must be printable UTF-8, not {}", to_text(name)));
  }
}

}  // namespace vprov::box
