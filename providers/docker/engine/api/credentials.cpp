#include "engine/api/credentials.h"

#include "base/formats/base64.h"
#include "base/process.h"
#include "base/text.h"
#include "config/names.h"
#include "engine/api/engine.h"

namespace vprov::docker {
namespace {

const Json& entry_for(const Json& by_server, const std::string& registry) {
  static const Json none;
  for (const auto& [server, entry] : by_server.items()) {
    if (registry_at(server) == registry) return entry;
  }
  return none;
}

Json ask_helper(const std::string& helper, const std::string& registry, const std::stop_token& stop) {
  const auto server = registry == docker_hub ? "https://index.docker.io/v1/" : registry;
  const auto answer =
      Json::parse(capture({{"docker-credential-" + helper, "get"}}, server, stop).out, nullptr, false);
  if (!answer.is_object()) return Json::object();  // It has none, and the image may need none.
  const auto user = text_at(answer, "/Username");
  if (user == "<token>") return {{"identitytoken", text_at(answer, "/Secret")}};
  return {{"username", user}, {"password", text_at(answer, "/Secret")}};
}

Json stored_login(const std::string& registry, const std::stop_token& stop) {
  const auto config = client_config();
  auto helper = text_at(entry_for(member(config, "/credHelpers"), registry), "");
  if (helper.empty()) helper = text_at(config, "/credsStore");
  if (!helper.empty()) return ask_helper(helper, registry, stop);

  const auto& entry = entry_for(member(config, "/auths"), registry);
  Json login{{"username", text_at(entry, "/username")},
             {"password", text_at(entry, "/password")},
             {"identitytoken", text_at(entry, "/identitytoken")}};
  const auto pair = from_base64(text_at(entry, "/auth"));
  if (const auto colon = pair.find(':'); colon != std::string::npos) {
    login["username"] = pair.substr(0, colon);
    login["password"] = pair.substr(colon + 1);
  }
  return login;
}

}  // namespace

std::string registry_auth_header(const ImageSource& source, const std::stop_token& stop) {
  const auto registry = registry_of(source.image);
  const bool in_file = !source.login.is_null() && registry_at(source.login.at("serveraddress")) == registry;
  auto login = in_file ? source.login : stored_login(registry, stop);
  login["serveraddress"] = registry;
  return "X-Registry-Auth: " + replace_all(replace_all(to_base64(to_text(login)), "+", "-"), "/", "_");
}

}  // namespace vprov::docker
