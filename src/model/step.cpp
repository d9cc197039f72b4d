#include "model/step.h"

#include "model/members.h"

namespace vprov {

NLOHMANN_JSON_SERIALIZE_ENUM(Step::Run, {{Step::Run::once, "once"},
                                         {Step::Run::always, "always"},
                                         {Step::Run::never, "never"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Step::Sharing, {{Step::Sharing::none, "none"},
                                             {Step::Sharing::one_run_for_all, "one_run_for_all"},
                                             {Step::Sharing::one_machine_runs, "one_machine_runs"}})
VPROV_JSON_MEMBERS(Mention, name, where)
VPROV_JSON_MEMBERS(Watch, paths, stages)
VPROV_JSON_READER(Upload, source, destination)
VPROV_JSON_READER(RubyCall, handle, missing_program, code, settings_by_name, servers)
VPROV_JSON_READER(Script, path, upload_path, privileged, binary, reboot, reset, timeout, interval)

namespace {

Script script_in(const Json& options) {
  auto script = options.get<Script>();
  read_member(options, "inline", script.text);
  for (const auto* algorithm : {"md5", "sha1", "sha256", "sha384", "sha512"}) {
    if (options.contains(algorithm)) script.checksums[algorithm] = options.at(algorithm);
  }
  return script;
}

}  // namespace

Step::Kind Step::kind_of(const std::string& type) {
  static const std::map<std::string, Kind> native{
      {"shell", Kind::shell}, {"host", Kind::host}, {"wait", Kind::wait}, {"file", Kind::file}};
  return native.contains(type) ? native.at(type) : Kind::ruby;
}

Step Step::shell(Json options, Location where) {
  return Json{{"type", "shell"}, {"options", std::move(options)}, {"where", std::move(where)}};
}

std::vector<std::string> Step::servers() const {
  const auto* call = as<RubyCall>();
  return call == nullptr ? std::vector<std::string>() : call->servers;
}

#define VPROV_STEP_MEMBERS \
  type, name, stage, block, written, run, retries, timeout, watch, sharing, where, options

void from_json(const Json& json, Step& value) {
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(VPROV_READ_MEMBER, VPROV_STEP_MEMBERS))
  value.sensitive = value.options.value("sensitive", Json()) == true;
  value.kind = Step::kind_of(value.type);
  if (value.kind == Step::Kind::ruby) {
    value.action = json.get<RubyCall>();
  } else if (value.kind == Step::Kind::file) {
    value.action = value.options.get<Upload>();
  } else {
    value.action = script_in(value.options);
  }
}

void to_json(Json& json, const Step& value) {
  json = Json::object();
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(VPROV_WRITE_MEMBER, VPROV_STEP_MEMBERS))
  if (const auto* call = value.as<RubyCall>()) write_member(json, "handle", call->handle);
  if (const auto* script = value.as<Script>(); script != nullptr && script->text)
    json["options"]["inline"] = *script->text;
}

}  // namespace vprov
