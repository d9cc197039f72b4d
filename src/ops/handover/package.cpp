#include "ops/handover/package.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "box/box.h"
#include "box/format/pack.h"
#include "box/format/unpack.h"
#include "machines/life_cycle.h"
#include "machines/observe.h"
#include "machines/snapshot_keeper.h"
#include "ops/session/triggers.h"

namespace vprov::ops {
namespace {

void add_to_box(box::PackedFiles& files, const fs::path& name, const fs::path& source) {
  if (!fs::exists(source))
    throw Error(fmt::format("there is no file {} to put into the box", source.string()),
                "Correct the path, which starts from the working folder.");
  if (!fs::is_directory(source)) files[name] = fs::canonical(source);
  std::error_code no_folder;
  for (const auto& entry : fs::recursive_directory_iterator(source, no_folder)) {
    if (entry.is_regular_file()) files[name / entry.path().lexically_relative(source)] = fs::canonical(entry);
  }
}

// Where Vagrant puts them.
box::PackedFiles files_named_in(const PackageOptions& options) {
  box::PackedFiles files;
  for (const fs::path file : options.includes) {
    add_to_box(files, "include" / box::confined(file).value_or((file / "").parent_path().filename()), file);
  }
  if (options.vagrantfile) add_to_box(files, "include/_Vagrantfile", *options.vagrantfile);
  if (options.info) {
    add_to_box(files, "info.json", *options.info);
    if (!Json::accept(read_file(*options.info)))
      throw Error(*options.info + " is not JSON", "--info takes a box's info.json.");
  }
  return files;
}

// Its Vagrantfile, and all that this may read, such as a key.
void add_base_box(box::PackedFiles& files, const Instance& machine, const fs::path& root) {
  const auto vagrantfile = box::vagrantfile_of(machine.spec.vm, root);
  if (!vagrantfile) return;
  box::PackedFiles all;
  add_to_box(all, "base", vagrantfile->parent_path());
  std::erase_if(all, [](const auto& file) {
    constexpr std::uintmax_t largest = 16 << 20;
    const std::set<fs::path> of_disks{".img", ".qcow2", ".vmdk", ".raw", ".ovf", ".mf"};
    return of_disks.contains(file.first.extension()) || file.first == "base/metadata.json" ||
           fs::file_size(file.second) > largest;
  });
  files.merge(all);
}

std::string ruby_text(const std::string& text) {
  return "'" + replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'") + "'";
}

// Later settings win.
std::string packaged_vagrantfile(const Instance& machine, const BoxParts& parts,
                                 const box::PackedFiles& files) {
  const auto load = [&](const std::string& name) {
    return files.contains(name) ? fmt::format("load File.expand_path({}, __dir__)\n", ruby_text(name)) : "";
  };
  std::string settings;
  if (const auto* user = machine.spec.ssh.find("username")) {
    settings += fmt::format("  config.ssh.username = {}\n", ruby_text(user->text()));
  }
  if (!parts.settings.empty()) {
    settings += fmt::format("  config.vm.provider {} do |provider|\n    {}\n  end\n",
                            ruby_text(machine.spec.provider), join(parts.settings, "\n    "));
  }
  return fmt::format("{}Vagrant.configure(\"2\") do |config|\n{}end\n{}", load("base/Vagrantfile"), settings,
                     load("include/_Vagrantfile"));
}

// One drive is written in the first form of vagrant-libvirt's, which every version reads.
Json add_drives(box::PackedFiles& files, const Instance& machine, const BoxParts& parts) {
  Json metadata{{"provider", machine.spec.provider}};
  if (!machine.box->architecture.empty()) metadata["architecture"] = machine.box->architecture;
  if (parts.drives.size() == 1) {
    constexpr std::uint64_t gibibyte = 1 << 30;
    files["box.img"] = parts.drives.front().file;
    metadata.update({{"format", "qcow2"},
                     {"virtual_size", (parts.drives.front().virtual_size + gibibyte - 1) / gibibyte}});
    return metadata;
  }
  for (const auto& drive : parts.drives) {
    const auto name = fmt::format("box_{}.img", metadata["disks"].size() + 1);
    files[name] = drive.file;
    metadata["disks"].push_back({{"path", name}});
  }
  return metadata;
}

void write_box(box::PackedFiles files, const Instance& machine, const BoxParts& parts, const fs::path& draft,
               const fs::path& output, Task& task) {
  write_atomically(draft / "metadata.json", to_text(add_drives(files, machine, parts), 2) + "\n");
  write_atomically(draft / "Vagrantfile", packaged_vagrantfile(machine, parts, files));
  for (const auto* name : {"metadata.json", "Vagrantfile"}) files[name] = draft / name;
  box::pack(files, output, task);
}

std::string default_image_name(const fs::path& root, const std::string& machine) {
  std::vector<std::string> words{""};
  for (const unsigned char c : root.filename().string() + "-" + machine) {
    std::isalnum(c) != 0 ? words.back().push_back(static_cast<char>(std::tolower(c))) : words.push_back("");
  }
  std::erase(words, "");
  return words.empty() ? "package" : join(words, "-");
}

}  // namespace

void package(Session& session, const PackageOptions& options) {
  session.lock_if_created();
  const auto name = select_one(session, options.machine);
  auto& cluster = session.cluster();
  machines::observe(cluster);
  SnapshotKeeper keeper(cluster);
  if (!keeper.is_whole(name) || cluster.registry().observed(name).power == Power::not_created) {
    throw Error(fmt::format("the machine '{}' is not created", name), "Run: vprov up " + shell_quote(name));
  }
  const auto& machine = cluster.registry().at(name).instance;
  const auto& root = session.store().root();
  auto& exports = keeper.exports_of(name);

  // All is checked before the machine stops.
  auto files = files_named_in(options);
  const auto output = options.output.value_or(machine.box ? "package.box" : default_image_name(root, name));
  if (machine.box) {
    box::require_free_name(output);
    add_base_box(files, machine, root);
  } else if (files.empty()) {
    exports.check_image_name(output);
  } else {
    throw Error(
        fmt::format("'{}' becomes an image, and --include, --vagrantfile and --info are for a box", name),
        "Leave them out.");
  }

  session.frontend().machines_chosen({name});
  session.listen_for_interrupts();
  fire_triggers(session, "before package", {name});
  auto task = cluster.task(name);
  if (cluster.registry().observed(name).power != Power::stopped) {
    machines::halt(cluster, name, Halt::graceful);
    task.say("halted");
  }
  const TemporaryFolder draft(keeper.transfer_folder());
  BoxParts parts;
  keeper.with_spare_copies({name}, [&] {
    if (!machine.box) return exports.make_image(machine, output, draft.path(), task);
    parts = exports.make_box(machine, draft.path(), task);
  });
  if (machine.box) write_box(std::move(files), machine, parts, draft.path(), output, task);
  task.say(fmt::format("packaged as the {} {}", machine.box ? "box" : "image", output));
  fire_triggers(session, "after package", {name});
}

}  // namespace vprov::ops
