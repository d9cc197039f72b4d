// Devices other than disks, cards and folders.
#include "config/sections.h"

namespace vprov::libvirt {
namespace {

void read_display(Reader& libvirt, Config& config) {
  auto& devices = config.devices;
  const auto type = libvirt.text("graphics_type", "vnc");
  const auto port = libvirt.text("graphics_port", "-1");
  devices.push_back(only_if(
      type != "none",
      element("graphics", {{"type", type},
                           {"port", port},
                           {"autoport", libvirt.flag("graphics_autoport", port == "-1") ? "yes" : "no"},
                           {"listen", libvirt.text("graphics_ip", "127.0.0.1")},
                           {"keymap", libvirt.text("keymap", "en-us")},
                           {"passwd", libvirt.text("graphics_passwd")}})));
  // Even without a display: some boot loaders hang if there is no video card. arm64 has no
  // Cirrus, and ramfb is the one card that QEMU has without a further package.
  const auto model = libvirt.text("video_type", config.is_arm() ? "ramfb" : "cirrus");
  const auto memory = std::to_string(libvirt.number("video_vram", 16384));
  devices.push_back(element(
      "video", {},
      {element("model", {{"type", model}, {"vram", is_among(model, {"none", "ramfb"}) ? "" : memory}})}));
  devices.push_back(optional_element("sound", {{"model", libvirt.text("sound_type")}}));
}

// The host's end of a serial port or channel may be at a path that has the user's data.
void protect_host_path(const std::string& type, Xml& source, Reader& options, Config& config) {
  const auto value_of = [&](const char* key) {
    for (const auto& [name, value] : source.attributes) {
      if (name == key) return value;
    }
    return std::string();
  };
  const auto path = value_of("path");
  if (path.empty()) return;
  if (config.daemon.is_remote()) {
    options.notice("", fmt::format("{} is a path on {}, where QEMU runs", path, config.daemon.host));
  }
  if (type == "file" && value_of("append").empty()) source.attributes.push_back({"append", "on"});
  if (type == "unix" && value_of("mode") == "bind") config.sockets.push_back({path, options.where()});
}

void read_serial_ports(Reader& libvirt, Config& config) {
  auto& devices = config.devices;
  const auto before = devices.size();
  libvirt.each_call("serial", [&](Reader& options, const Json&) {
    auto source = element("source");
    if (const auto* given = options.take("source"); given != nullptr && given->value.is_object()) {
      for (const auto& item : given->value.items()) {
        const auto& value = item.value();
        source.attributes.push_back({options.xml_name("source", item.key()),
                                     value.is_string() ? value.get<std::string>() : value.dump()});
      }
    }
    const auto type = options.text("type", "pty");
    protect_host_path(type, source, options, config);
    devices.push_back(element("serial", {{"type", type}}, {only_if(!source.attributes.empty(), source)}));
  });
  if (devices.size() == before) devices.push_back(element("serial", {{"type", "pty"}}));

  libvirt.each_call("channel", [&](Reader& options, const Json&) {
    const auto type = options.required("type");
    auto source = optional_element(
        "source", {{"mode", options.text("source_mode")}, {"path", options.text("source_path")}});
    protect_host_path(type, source, options, config);
    const auto channel = element("channel", {{"type", type}},
                                 {source, element("target", {{"type", options.text("target_type", "virtio")},
                                                             {"name", options.text("target_name")},
                                                             {"address", options.text("target_address")},
                                                             {"port", options.text("target_port")}})});
    if (!options.flag("disabled")) devices.push_back(channel);
  });
}

Xml host_device(const std::string& type, Xml source) {
  return element("hostdev", {{"mode", "subsystem"}, {"type", type}, {"managed", "yes"}}, {std::move(source)});
}

void read_usb(Reader& libvirt, std::vector<Xml>& devices) {
  // A controller that nothing uses only slows the boot.
  auto controller = element("controller", {{"type", "usb"}, {"model", "none"}});
  libvirt.each_call("input", [&](Reader& options, const Json&) {
    const auto bus = options.required("bus");
    if (bus == "usb") controller = {};
    devices.push_back(element("input", {{"type", options.required("type")}, {"bus", bus}}));
  });
  libvirt.each_call("usb", [&](Reader& options, const Json&) {
    controller = {};
    devices.push_back(
        host_device("usb", element("source", {{"startupPolicy", options.text("startupPolicy")}},
                                   {optional_element("vendor", {{"id", options.text("vendor")}}),
                                    optional_element("product", {{"id", options.text("product")}}),
                                    optional_element("address", {{"bus", options.text("bus")},
                                                                 {"device", options.text("device")}})})));
  });
  libvirt.each_call("usb_controller", [&](Reader& options, const Json&) {
    controller =
        element("controller",
                {{"type", "usb"}, {"model", options.required("model")}, {"ports", options.text("ports")}});
  });
  devices.push_back(controller);
}

Xml read_tpm(Reader& libvirt) {
  const auto path = libvirt.text("tpm_path");
  const auto version = libvirt.text("tpm_version");
  const auto type = libvirt.text("tpm_type", path.empty() ? "emulator" : "passthrough");
  return only_if(!path.empty() || !version.empty(),
                 element("tpm", {{"model", libvirt.text("tpm_model", "tpm-tis")}},
                         {element("backend", {{"type", type}, {"version", version}},
                                  {optional_element("device", {{"path", path}})})}));
}

}  // namespace

void read_devices(Reader& libvirt, Config& config) {
  auto& devices = config.devices;
  config.emulator = libvirt.text("emulator_path");
  devices.push_back(text_element("emulator", config.emulator));
  read_display(libvirt, config);
  read_serial_ports(libvirt, config);
  read_usb(libvirt, devices);
  devices.push_back(read_tpm(libvirt));

  libvirt.each_call("pci", [&](Reader& options, const Json&) {
    const auto address = element("address", {{"domain", options.text("domain", "0x0000")},
                                             {"bus", options.required("bus")},
                                             {"slot", options.required("slot")},
                                             {"function", options.required("function")}});
    devices.push_back(host_device("pci", element("source", {}, {address})));
  });

  Xml watchdog;
  libvirt.each_call("watchdog", [&](Reader& options, const Json&) {
    watchdog = element("watchdog",
                       {{"model", options.required("model")}, {"action", options.text("action", "reset")}});
  });
  devices.push_back(watchdog);

  // Every machine has this device, since a guest that is short of entropy starts sshd late.
  libvirt.each_call("random", [](Reader& options, const Json&) { options.choice("model", {"random"}); });
  devices.push_back(element("rng", {{"model", "virtio"}},
                            {text_element("backend", "/dev/urandom", {{"model", "random"}})}));

  const auto balloon = libvirt.text("memballoon_model", "virtio");
  devices.push_back(
      element("memballoon", {{"model", libvirt.flag("memballoon_enabled") ? balloon : "none"}}));
}

}  // namespace vprov::libvirt
