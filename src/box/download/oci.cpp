#include "box/download/oci.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/environment.h"
#include "base/formats/base64.h"
#include "base/formats/digest.h"
#include "base/json.h"
#include "base/process.h"
#include "base/text.h"
#include "box/format/document.h"

namespace vprov::box {
namespace {

struct Reference {
  std::string registry;
  std::string text;  // As skopeo takes it.
};

Reference reference_of(const Address& address) {
  auto path = address.shown().substr(std::string_view("oci://").size());
  const auto registry = path.substr(0, path.find('/'));
  // skopeo refuses a tag beside a digest, which decides anyway.
  if (const auto digest = path.find('@'); digest != std::string::npos) {
    const auto tag = path.find(':', registry.size());
    if (tag < digest) path.erase(tag, digest - tag);
  }
  if (!is_registry(registry)) {
    throw Error(fmt::format("{} names no registry", address.shown()),
                "Write it like oci://registry.example.org/team/base:1.0.");
  }
  return {registry, "docker://" + path};
}

// As for Docker, a registry on this computer needs no TLS.
bool is_loopback(const std::string& registry) {
  const auto host = registry.substr(0, registry.find(':'));
  return host == "localhost" || registry.starts_with("[::1]") ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
}

// skopeo knows Docker's `credHelpers`, but not `credsStore`, the helper for all other registries.
void apply_docker_credential_store(const std::string& registry, const fs::path& folder, Program& skopeo) {
  const auto file =
      expand_path(environment("DOCKER_CONFIG").value_or("~/.docker"), fs::current_path()) / "config.json";
  if (!fs::is_regular_file(file)) return;
  const auto config = parse_document(read_limited(file, largest_description, file.string()), file.string());
  const auto store = text_in(config, "credsStore");
  if (store.empty() || config.value("credHelpers", Document()).contains(registry)) return;
  write_atomically(folder / "docker/config.json", to_text({{"credHelpers", {{registry, store}}}}));
  skopeo.env["DOCKER_CONFIG"] = folder / "docker";
}

// Tells `skopeo` what `access` says, through files in `folder`: its arguments are no place for a password.
void apply_access(const Access& access, const std::string& registry, const fs::path& folder, Program& skopeo,
                  Task& task) {
  if (access.insecure || is_loopback(registry)) {
    skopeo.argv.insert(skopeo.argv.end(), {"--src-tls-verify=false", "--dest-tls-verify=false"});
  }
  if (const auto bundle = environment("CURL_CA_BUNDLE")) skopeo.env["SSL_CERT_FILE"] = *bundle;
  const std::map<std::string, std::string> variables = {{"cacert", "SSL_CERT_FILE"},
                                                        {"capath", "SSL_CERT_DIR"},
                                                        {"proxy", "HTTPS_PROXY"},
                                                        {"noproxy", "NO_PROXY"}};
  const auto certificates = folder / "certificates";
  for (const auto& [name, value] : access.options) {
    if (variables.contains(name)) {
      skopeo.env[variables.at(name)] = value;
    } else if (name == "user") {
      write_atomically(folder / "auth.json",
                       to_text({{"auths", {{registry, {{"auth", to_base64(value)}}}}}}));
      skopeo.env["REGISTRY_AUTH_FILE"] = folder / "auth.json";
    } else if (name == "cert") {
      const auto key = access.options.find("key");
      write_atomically(certificates / "client.cert", read_file(value));
      write_atomically(certificates / "client.key",
                       read_file(key != access.options.end() ? key->second : value));
      skopeo.argv.push_back("--src-cert-dir=" + certificates.string());
    } else if (name != "key") {
      task.warn(fmt::format("The download option '{}' has no effect on an OCI registry.", name));
    }
  }
  // Without a session, skopeo looks for logins in a folder that may be closed to users, and gives up.
  if (!environment("XDG_RUNTIME_DIR") && ::access("/run/containers", X_OK) != 0) {
    skopeo.env["XDG_RUNTIME_DIR"] = folder;
  }
}

[[noreturn]] void throw_copy_failure(const char* verb, const Address& address, const std::string& registry,
                                     std::string_view said) {
  const auto cause = skopeo_complaint(said);
  const auto mentions = [&](const char* word) { return lower_case(cause).find(word) != std::string::npos; };
  if (mentions("unauthorized") || mentions("authentication required") || mentions("denied: ") ||
      mentions("invalid username/password")) {
    throw Unavailable(
        fmt::format("cannot {} {}: the registry wants a login, or has refused yours", verb, address.shown()),
        fmt::format("Check the name, and log in: skopeo login {0} (or docker login {0})", registry));
  }
  const auto what = fmt::format("cannot {} {}: {}", verb, address.shown(), cause);
  const std::string hint = "Check the address and your connection.";
  if (mentions("manifest unknown") || mentions("name unknown")) throw NotInRegistry(what, hint);
  throw Unavailable(what, hint);
}

// `verb` is "pull" or "push", and `arguments` end with the source and the destination.
void copy_with_skopeo(const char* verb, const std::vector<std::string>& arguments, const Address& address,
                      const Access& access, const fs::path& folder, Task& task) {
  const auto registry = reference_of(address).registry;
  Program skopeo{{"skopeo", "copy", "--quiet"}};
  apply_docker_credential_store(registry, folder, skopeo);
  apply_access(access, registry, folder, skopeo, task);
  skopeo.argv.insert(skopeo.argv.end(), arguments.begin(), arguments.end());
  Captured result;
  try {
    result = capture(skopeo, {}, task.stop());
  } catch (const Error& error) {
    throw Error(error.problems().front().what, "An OCI registry needs skopeo. Install that package.");
  }
  if (result.status != 0) throw_copy_failure(verb, address, registry, result.err);
}

// Moves `file` to where skopeo's `dir:` looks for it, and returns its entry in the manifest.
Json add_blob(const fs::path& file, const char* type, const fs::path& image) {
  const auto digest = hex_digest_of_file(file);
  fs::rename(file, image / digest);
  return {{"mediaType", type}, {"digest", "sha256:" + digest}, {"size", fs::file_size(image / digest)}};
}

}  // namespace

// skopeo logs `time="..." level=fatal msg="..."`.
std::string skopeo_complaint(std::string_view said) {
  constexpr std::string_view mark = "msg=\"";
  said = trim(said);
  if (const auto start = said.rfind(mark); start != std::string_view::npos && said.ends_with('"')) {
    said = said.substr(start + mark.size(), said.size() - start - mark.size() - 1);
  }
  return printable(replace_all(said, "\\\"", "\""));
}

bool is_registry(const std::string& name) {
  return name.find_first_of(".:") != std::string::npos || name == "localhost";
}

void push_layer(const fs::path& layer, const Address& address, const fs::path& folder, Task& task) {
  const auto image = folder / "image";
  write_atomically(image / "config", "{}");
  const Json manifest{
      {"schemaVersion", 2},
      {"mediaType", "application/vnd.oci.image.manifest.v1+json"},
      {"config", add_blob(image / "config", "application/vnd.vprov.cache.config.v1+json", image)},
      {"layers", Json::array({add_blob(layer, "application/vnd.oci.image.layer.v1.tar+gzip", image)})}};
  write_atomically(image / "manifest.json", to_text(manifest));
  copy_with_skopeo("push", {"dir:" + image.string(), reference_of(address).text}, address, {}, folder, task);
}

std::vector<fs::path> pull_layers(const Address& address, const std::string& architecture,
                                  const Access& access, const fs::path& folder, Task& task) {
  const auto image = folder / "image";
  copy_with_skopeo("pull",
                   {"--override-os=linux", "--override-arch=" + architecture, reference_of(address).text,
                    "dir:" + image.string()},
                   address, access, folder, task);
  return layers_in(image, address.shown());
}

std::vector<fs::path> layers_in(const fs::path& image, const std::string& name) {
  const auto title = "the manifest of " + name;
  const auto manifest = parse_document(read_limited(image / "manifest.json", largest_catalog, title), title);
  std::vector<fs::path> layers;
  for (const auto& layer : list_in(manifest, "layers")) {
    const auto digest = text_in(layer, "digest");
    layers.push_back(image / fs::path(digest.substr(digest.find(':') + 1)).filename());
  }
  if (layers.empty()) throw Error(fmt::format("{} has no layers", name), "Give the address of a box.");
  return layers;
}

}  // namespace vprov::box
