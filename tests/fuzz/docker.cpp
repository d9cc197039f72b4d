#include <array>

#include "base/text.h"
#include "config/create_args.h"
#include "config/env_file.h"
#include "config/etc_edits.h"
#include "config/flag_values.h"
#include "config/names.h"
#include "config/port_spec.h"
#include "config/ssh_url.h"
#include "config/volume_spec.h"
#include "engine/api/endpoint.h"
#include "engine/exec/exec_stream.h"
#include "input.h"

namespace vprov::fuzz {

extern "C" int fuzz_exec_stream(const char* data, std::size_t size) {
  Input input(data, size);
  require_same_in_pieces(input.byte(), [&](std::size_t piece) {
    std::array<std::string, 2> streams;
    docker::ExecStream stream(
        [&](Stream which, std::string_view bytes) { streams.at(which == Stream::out ? 0 : 1) += bytes; });
    const bool whole =
        accepts([&] { in_pieces(input.rest(), piece, [&](auto bytes) { stream.feed(bytes); }); });
    return std::pair(whole, streams);
  });
  return 0;
}

extern "C" int fuzz_create_args(const char* data, std::size_t size) {
  Findings findings;
  require(docker::parse_create_args(split({data, size}, '\n'), {}, findings).is_object());
  return 0;
}

extern "C" int fuzz_flag_values(const char* data, std::size_t size) {
  using namespace docker::flag_value;
  constexpr std::array readers{boolean, integer, bytes,   nano_cpus, assignment, tmpfs, host,
                               device,  ulimit,  restart, mount,     duration,   gpus};
  Input input(data, size);
  const auto read = readers.at(input.byte() % readers.size());
  accepts([&] { require(!read(input.rest()).is_null()); });
  return 0;
}

extern "C" int fuzz_env_file(const char* data, std::size_t size) {
  accepts([&] {
    for (const auto& entry : docker::parse_env_file({data, size}, "file")) {
      require(entry.find('=') != std::string::npos && entry[0] != '=');
    }
  });
  return 0;
}

extern "C" int fuzz_etc_edits(const char* data, std::size_t size) {
  auto texts = split({data, size}, '|');
  texts.resize(2);
  require(docker::reapply_edits("hosts", {texts[0], texts[0]}, texts[1]) == texts[1]);
  require(docker::reapply_edits("hosts", {texts[0], texts[1]}, texts[0]).size() <= size + 2);
  return 0;
}

extern "C" int fuzz_etc_record(const char* data, std::size_t size) {
  accepts([&] {
    const auto bytes = docker::EtcRecord::parse({data, size}).bytes();
    require(docker::EtcRecord::parse(bytes).bytes() == bytes);
  });
  return 0;
}

extern "C" int fuzz_etc_listing(const char* data, std::size_t size) {
  const auto texts = docker::parse_etc_listing({data, size}, {"hosts", "hostname"});
  require(texts.size() == 2 && texts.at("hosts").size() + texts.at("hostname").size() <= size);
  return 0;
}

extern "C" int fuzz_port_spec(const char* data, std::size_t size) {
  const std::string_view spec(data, size);
  accepts([&] {
    const auto port = docker::parse_ports(spec, {}).back();
    require(port.guest > 0 && port.guest < 65536 && port.host >= 0 && port.host < 65536);
    require(port.host_address == "127.0.0.1" || spec.find(port.host_address) != std::string_view::npos);
  });
  return 0;
}

extern "C" int fuzz_volume_spec(const char* data, std::size_t size) {
  accepts([&] {
    const auto volume = docker::Volume::parse({data, size}, "/project", {});
    require(volume.target.starts_with('/'));
    require(volume.source.starts_with('/') || volume.source.find('/') == std::string::npos);
    require(volume.source.empty() || split(volume.str(), ':').at(1) == volume.target);
  });
  return 0;
}

extern "C" int fuzz_ssh_url(const char* data, std::size_t size) {
  accepts([&] {
    const auto url = docker::SshUrl::parse("ssh://" + std::string(data, size));
    require(!url.host.empty() && url.port >= 0 && url.port < 65536);
    require(url.user.find(':') == std::string::npos && (url.socket.empty() || url.socket.starts_with('/')));
  });
  return 0;
}

extern "C" int fuzz_docker_host(const char* data, std::size_t size) {
  const std::string name(data, size);
  accepts([&] {
    const auto endpoint = docker::endpoint_at(name);
    require(endpoint.name == name && endpoint.ssh.has_value() == name.starts_with("ssh://"));
  });
  return 0;
}

extern "C" int fuzz_registry_name(const char* data, std::size_t size) {
  require(docker::registry_at({data, size}).find('/') == std::string::npos);
  return 0;
}

extern "C" int fuzz_image_name(const char* data, std::size_t size) {
  const std::string name(data, size);
  const auto tagged = docker::with_tag(name);
  require(docker::with_tag(tagged) == tagged && !docker::registry_of(name).empty());
  require(!docker::is_image_name(name) || name.find_first_of("?#% \r\n") == std::string::npos);
  return 0;
}

}  // namespace vprov::fuzz
