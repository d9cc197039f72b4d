// The processor and the memory.
#include <fmt/core.h>

#include "base/text.h"
#include "config/sections.h"

namespace vprov::libvirt {
namespace {

Xml read_topology(Reader& libvirt, Config& config) {
  Xml topology;
  libvirt.each_call("cputopology", [&](Reader& options, const Json&) {
    constexpr int most = 1024;
    const int sockets = options.number("sockets", 1, most);
    const int cores = options.number("cores", 1, most);
    const int threads = options.number("threads", 1, most);
    const int total = sockets * cores * threads;
    if (libvirt.take("cpus") != nullptr && total != config.cpus) {
      options.error("", fmt::format("this topology has {} CPUs, but 'cpus' is {}", total, config.cpus),
                    "Remove 'cpus', or make them agree.");
    }
    config.cpus = total;
    topology = element("topology", {{"sockets", std::to_string(sockets)},
                                    {"cores", std::to_string(cores)},
                                    {"threads", std::to_string(threads)}});
  });
  return topology;
}

// libvirt has no host-model for an emulated arm64, nor on every host for a real one.
std::string usual_cpu_mode(const Config& config) {
  if (!config.is_arm()) return "host-model";
  return config.driver == "kvm" ? "host-passthrough" : "custom";
}

Xml read_processor(Reader& libvirt, Config& config) {
  const auto model = libvirt.text("cpu_model");
  const auto fallback = libvirt.choice("cpu_fallback", {"allow", "forbid"}, "allow");
  auto mode = libvirt.choice("cpu_mode", {"host-model", "host-passthrough", "custom", "maximum"},
                             model.empty() ? usual_cpu_mode(config) : "custom");
  if (mode == "host-passthrough" && config.driver == "qemu") {
    libvirt.notice("cpu_mode", "emulation cannot pass the host's processor through, so 'maximum' is used");
    mode = "maximum";
  }
  auto cpu = element("cpu", {{"mode", mode}}, {read_topology(libvirt, config)});
  if (mode == "custom") {
    const auto* usual = config.is_arm() ? "cortex-a57" : "qemu64";
    cpu.add(text_element("model", model.empty() ? usual : model, {{"fallback", fallback}}));
  } else if (!model.empty()) {
    libvirt.notice("cpu_model", fmt::format("'cpu_model' has no effect with the cpu_mode '{}'", mode),
                   "Set cpu_mode = \"custom\".");
  }

  Names given;
  libvirt.each_call("cpu_feature", [&](Reader& options, const Json&) {
    given.push_back(options.required("name"));
    cpu.add(element("feature", {{"name", given.back()}, {"policy", options.required("policy")}}));
  });
  if (libvirt.flag("nested") && mode != "host-passthrough" && config.is_x86()) {
    for (const auto* name : {"vmx", "svm"}) {
      if (!is_among(name, given)) cpu.add(element("feature", {{"name", name}, {"policy", "optional"}}));
    }
  }
  return cpu;
}

// A feature is a name, perhaps with attributes: "gic version='2'".
Xml feature_from(Reader& libvirt, const std::string& text) {
  Xml feature;
  for (const auto& word : split(replace_all(replace_all(text, "'", ""), "\"", ""), ' ')) {
    const auto equals = word.find('=');
    if (feature.name.empty()) {
      feature.name = libvirt.xml_name("features", word);
    } else if (equals != std::string::npos) {
      feature.attributes.push_back(
          {libvirt.xml_name("features", word.substr(0, equals)), word.substr(equals + 1)});
    }
  }
  return feature;
}

Xml read_features(Reader& libvirt, const Config& config) {
  auto features = element("features");
  const bool chosen = libvirt.take("features") != nullptr;
  const auto usual = config.is_arm() ? Names{"acpi"} : Names{"acpi", "apic", "pae"};
  for (const auto& text : chosen ? libvirt.texts("features") : usual) {
    features.add(feature_from(libvirt, text));
  }
  if (libvirt.flag("kvm_hidden")) features.add(element("kvm", {}, {element("hidden", {{"state", "on"}})}));

  auto hyperv = element("hyperv");
  libvirt.each_call("hyperv_feature", [&](Reader& options, const Json&) {
    hyperv.add(element(options.xml_name("name", options.required("name")),
                       {{"state", options.required("state")}, {"retries", options.text("retries")}}));
  });
  features.add(only_if(!hyperv.children.empty(), hyperv));
  return features;
}

Xml read_clock(Reader& libvirt) {
  auto clock = element("clock", {{"offset", libvirt.text("clock_offset", "utc")}});
  libvirt.each_call("clock_timer", [&](Reader& options, const Json&) {
    auto timer = element("timer", {{"name", options.required("name")}});
    for (const auto* name : {"track", "tickpolicy", "frequency", "mode", "present"}) {
      timer.attributes.push_back({name, options.text(name)});
    }
    clock.add(timer);
  });
  return clock;
}

void read_memory_backing(Reader& libvirt, Config& config) {
  libvirt.each_call("memorybacking", [&](Reader& options, const Json& arguments) {
    const Names kinds{"hugepages", "nosharepages", "locked", "source", "access", "allocation", "discard"};
    if (arguments.empty() || !arguments[0].is_string() || !is_among(arguments[0], kinds)) {
      options.error("", fmt::format("'memorybacking' takes one of: {}", join(kinds)));
      return;
    }
    config.memory_backing.push_back(
        element(arguments[0], {{"type", options.text("type")}, {"mode", options.text("mode")}}));
  });
}

Xml read_qemu_options(Reader& libvirt) {
  auto options = element("qemu:commandline", {{"xmlns:qemu", "http://libvirt.org/schemas/domain/qemu/1.0"}});
  libvirt.each_call("qemuargs", [&](Reader& argument, const Json&) {
    options.add(element("qemu:arg", {{"value", argument.required("value")}}));
  });
  libvirt.each_call("qemuenv", [&](Reader& variables, const Json&) {
    for (const auto& variable : variables.rest()) {
      options.add(element("qemu:env", {{"name", variable.name}, {"value", variables.text(variable.name)}}));
    }
  });
  return only_if(!options.children.empty(), options);
}

}  // namespace

void read_hardware(Reader& libvirt, Config& config) {
  config.memory_mib = libvirt.number("memory", config.memory_mib);
  config.cpus = libvirt.number("cpus", config.cpus);
  config.cpuset = libvirt.text("cpuset");
  read_memory_backing(libvirt, config);
  config.sections = {text_element("title", libvirt.text("title")),
                     text_element("description", libvirt.text("description")),
                     read_processor(libvirt, config),
                     read_features(libvirt, config),
                     read_clock(libvirt),
                     read_qemu_options(libvirt)};
}

}  // namespace vprov::libvirt
