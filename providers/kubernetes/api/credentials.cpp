#include "api/credentials.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "base/formats/base64.h"
#include "base/formats/json_pointer.h"
#include "base/formats/percent.h"
#include "base/masking/secrets.h"
#include "base/output.h"
#include "base/process.h"
#include "base/text.h"
#include "sdk/diagnostics.h"

namespace vprov::kubernetes {
namespace {

Json cluster_for_plugin(const Context& context) {
  Json cluster{
      {"server", context.server},
      {"certificate-authority-data", to_base64(embedded_or_file(context.cluster, "certificate-authority"))},
      {"insecure-skip-tls-verify", is_true(member(context.cluster, "/insecure-skip-tls-verify"))},
      {"tls-server-name", text_at(context.cluster, "/tls-server-name")},
      {"proxy-url", text_at(context.cluster, "/proxy-url")}};
  for (const auto& extension : member(context.cluster, "/extensions")) {
    if (member(extension, "/name") == "client.authentication.k8s.io/exec") {
      cluster["config"] = member(extension, "/extension");
    }
  }
  return cluster;
}

// It keeps the terminal, at which it may ask for a password, and its answer goes to no disk.
Captured run_on_terminal(Program plugin) {
  const Fd answer(::memfd_create("credential", MFD_CLOEXEC));
  const auto path = fmt::format("/proc/{}/fd/{}", ::getpid(), answer.get());
  plugin.argv.insert(plugin.argv.begin(), {"sh", "-c", R"(exec "$@" >"$0")", path});
  const int status = run_attached(plugin);
  return {status, read_file(path)};
}

// What it says may be the address of a page to log in at, so it is shown at once.
Captured run_in_background(const Program& plugin, const std::stop_token& stop) {
  Captured result;
  const auto take = [&](Stream stream, std::string_view bytes) {
    if (stream == Stream::err) return print_text(stderr, bytes);
    result.out += bytes;
    if (result.out.size() > 1 << 20) throw Error("the credential plugin answered with over 1 MiB");
  };
  result.status = run_program(plugin, {nullptr, take, stop});
  return result;
}

// The `status` of its ExecCredential.
Json ask_plugin(const Context& context, const std::stop_token& stop) {
  const auto& exec = member(context.user, "/exec");
  const auto command = text_at(exec, "/command");
  const auto fail = [&](const std::string& what, const std::string& hint) {
    return Error(
        fmt::format("the credential plugin '{}' of the context '{}' {}", command, context.name, what), hint);
  };
  if (command.empty() || locate_program(command).empty()) {
    const auto hint = text_at(exec, "/installHint");
    throw fail("is not installed",
               hint.empty() ? "Install it, or correct its `command` in the kubeconfig." : hint);
  }
  const auto mode = text_at(exec, "/interactiveMode");
  const bool is_interactive = mode != "Never" && ::isatty(STDIN_FILENO) != 0;
  if (mode == "Always" && !is_interactive) throw fail("needs a terminal", "Run vprov in a terminal.");

  Json question{{"apiVersion", text_at(exec, "/apiVersion")}, {"kind", "ExecCredential"}};
  question["spec"]["interactive"] = is_interactive;
  if (is_true(member(exec, "/provideClusterInfo"))) question["spec"]["cluster"] = cluster_for_plugin(context);
  Program plugin{.argv = {command}, .env = {{"KUBERNETES_EXEC_INFO", to_text(question)}}};
  for (const auto& word : member(exec, "/args")) plugin.argv.push_back(text_of(word));
  for (const auto& entry : member(exec, "/env"))
    plugin.env[text_at(entry, "/name")] = text_at(entry, "/value");

  const auto result = is_interactive ? run_on_terminal(plugin) : run_in_background(plugin, stop);
  const auto* log_in = "Log in to the cluster again, and check that `kubectl get pods` works.";
  if (result.status != 0) throw fail(fmt::format("failed with exit status {}", result.status), log_in);
  auto status = member(Json::parse(result.out, nullptr, false), "/status");
  if (text_at(status, "/token").empty() && text_at(status, "/clientCertificateData").empty()) {
    throw fail("gave neither a token nor a certificate", log_in);
  }
  return status;
}

void add_header(Credentials& credentials, const std::string& name, const std::string& value) {
  if (value.empty()) return;
  if ((name + value).find_first_of("\r\n") != std::string::npos) {
    throw Error(fmt::format("the kubeconfig's value for {} has a line break", trim(name)),
                "Remove the line break.");
  }
  credentials.headers.push_back(name + ": " + value);
}

void add_impersonation(const Json& user, Credentials& credentials) {
  add_header(credentials, "Impersonate-User", text_at(user, "/as"));
  add_header(credentials, "Impersonate-Uid", text_at(user, "/as-uid"));
  for (const auto& group : member(user, "/as-groups"))
    add_header(credentials, "Impersonate-Group", text_of(group));
  for (const auto& [key, values] : member(user, "/as-user-extra").items()) {
    for (const auto& value : values)
      add_header(credentials, "Impersonate-Extra-" + percent_encoded(key), text_of(value));
  }
}

}  // namespace

Credentials Login::current(const std::stop_token& stop) {
  const std::scoped_lock lock(mutex_);
  if (!credentials_ || (expiry_ && *expiry_ <= std::chrono::system_clock::now())) obtain(stop);
  return *credentials_;
}

bool Login::renew(const Credentials& refused, const std::stop_token& stop) {
  const std::scoped_lock lock(mutex_);
  if (credentials_ == refused) obtain(stop);
  return credentials_ != refused;
}

void Login::obtain(const std::stop_token& stop) {
  const auto& user = context_.user;
  Credentials fresh{.certificate = embedded_or_file(user, "client-certificate"),
                    .key = embedded_or_file(user, "client-key")};
  const auto token_file = text_at(user, "/tokenFile");
  auto token = token_file.empty() ? text_at(user, "/token") : std::string(trim(read_file(token_file)));
  if (token.empty()) token = text_at(user, "/auth-provider/config/id-token");
  if (token.empty() && fresh.certificate.empty() && !member(user, "/exec").is_null()) {
    const auto status = ask_plugin(context_, stop);
    token = text_at(status, "/token");
    fresh.certificate = text_at(status, "/clientCertificateData");
    fresh.key = text_at(status, "/clientKeyData");
    expiry_ = parse_timestamp(text_at(status, "/expirationTimestamp"));
  }
  if (!token.empty()) {
    hide(token);
    add_header(fresh, "Authorization", "Bearer " + token);
  } else if (const auto name = text_at(user, "/username"); !name.empty()) {
    add_header(fresh, "Authorization", "Basic " + to_base64(name + ":" + text_at(user, "/password")));
  }
  add_impersonation(user, fresh);
  credentials_ = std::move(fresh);
}

}  // namespace vprov::kubernetes
