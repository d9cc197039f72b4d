// A provider whose machines are folders under $FAKE_ENGINE, and whose guests are shells on the host.
// The call that $FAKE_FAIL_AT counts to fails, and so does each one that $FAKE_FAIL names, as in "start web".
// The file $FAULT_MARK then exists.
// The call that $FAKE_KILL_AT counts to kills vprov. With $FAKE_NO_SNAPSHOTS, it has no snapshots, and with
// $FAKE_NO_FAULTS no network faults, and with $FAKE_NO_CACHE no cached stages.
// $FAKE_SET_UP is the script of its own first layer. With $FAKE_COPIES, the project is synced with the folder
// "copy", and only a machine that runs can be reached. If it is "and crash", a machine stops after its first
// sync. With $FAKE_EXPORTS, it exports its snapshots.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <iterator>

#include "base/environment.h"
#include "base/formats/digest.h"
#include "base/streams/live_input.h"
#include "base/text.h"
#include "sdk/exports.h"
#include "sdk/folders/copied_folders.h"
#include "sdk/net/address_pool.h"
#include "sdk/network_faults.h"
#include "sdk/provider.h"
#include "sdk/snapshots.h"
#include "sdk/stage_images.h"

namespace vprov {
namespace {

void count_call(const std::string& call) {
  static std::atomic<int> calls;
  const auto number = std::to_string(++calls);
  if (environment("FAKE_KILL_AT") == number) std::raise(SIGKILL);
  if (environment("FAKE_FAIL_AT") == number || environment("FAKE_FAIL") == call) {
    if (const auto mark = environment("FAULT_MARK")) write_atomically(*mark, call);
    throw Error(fmt::format("the fake engine refuses to {}", call));
  }
}

class FolderGuest : public Guest {
 public:
  explicit FolderGuest(fs::path folder) : folder_(std::move(folder)) {}

  int execute(const std::string& script, As /*who*/, const Streams& streams) override {
    count_call("execute");
    if (environment("FAKE_COPIES") && read_file(folder_ / "power") != "running") throw Error("no answer");
    auto* live = LiveInput::behind(streams.input);
    std::string bytes = live != nullptr ? live->take_head() : "";
    if (streams.input != nullptr && live == nullptr) {
      bytes.assign(std::istreambuf_iterator<char>(*streams.input), {});
    }
    // What follows a job's code has been counted, and must keep its length.
    const auto code = bytes.substr(0, bytes.find("\n# input follows "));
    bytes.replace(0, code.size(), confine(code));
    const Fd nothing = open_file("/dev/null", O_RDONLY);
    LiveInput buffer(bytes, live != nullptr ? live->fd() : nothing.get());
    std::istream input(&buffer);
    return run_program(sh(confine(script)), {&input, streams.output, streams.stop});
  }

  int attach(const std::optional<std::string>& command, Terminal /*terminal*/,
             const std::vector<std::string>& /*extra*/) override {
    return run_attached(sh(command.value_or("sh")));
  }

 private:
  // In a session of its own, so that it goes on when vprov hangs up, as in a real guest.
  Program sh(const std::string& script) const {
    return {{"setsid", "--fork", "--wait", "sh", "-c", script}, {{"HOME", folder_}}, folder_};
  }

  // The paths that every machine uses must not be the host's.
  std::string confine(std::string text) const {
    text = replace_all(text, "places='/ /var/tmp /tmp /dev/shm' mark_places='/dev/shm /tmp'",
                       "places=/tmp mark_places=.");
    return replace_all(replace_all(text, "/etc/hosts", (folder_ / "hosts").string()), "/tmp/vagrant-shell",
                       (folder_ / "script").string());
  }

  fs::path folder_;
};

// A copy of the folder "web" is the folder "web@ID" beside it.
class FolderSnapshots : public Snapshots, public Exports {
 public:
  explicit FolderSnapshots(fs::path project) : project_(std::move(project)) {}

  void freeze(const Instance& machine) override {
    count_call("freeze " + machine.spec.name);
    write_atomically(folder(machine) / "power", "paused");
  }
  void thaw(const Instance& machine) override {
    count_call("thaw " + machine.spec.name);
    if (fs::exists(folder(machine))) write_atomically(folder(machine) / "power", "running");
  }
  Json save(const Instance& machine, const std::string& id, Task& /*task*/) override {
    fs::copy(folder(machine), folder(machine, id), fs::copy_options::recursive);
    fs::rename(folder(machine, id) / "power", folder(machine, id) / "power-when-saved");
    count_call("save " + machine.spec.name);
    return Json::object();
  }
  void prepare_restore(const Instance& machine, const SavedDisks& saved, const std::string& id,
                       Task& /*task*/) override {
    fs::copy(folder(machine, saved.id), folder(machine, id), fs::copy_options::recursive);
    count_call("stage " + machine.spec.name);
  }
  void adopt(Instance& machine, const SavedDisks& /*saved*/, const std::string& id, Task& /*task*/) override {
    count_call("adopt " + machine.spec.name);
    fs::remove_all(folder(machine));
    write_atomically(folder(machine, id) / "adopted", id);
    fs::copy(folder(machine, id), folder(machine), fs::copy_options::recursive);
    write_atomically(folder(machine) / "power", "stopped");
  }
  bool has_adopted(const Instance& machine, const std::string& id) override {
    return fs::exists(folder(machine) / "adopted") && read_file(folder(machine) / "adopted") == id;
  }
  void prune(const Instance& machine, const std::set<std::string>& kept, Task& /*task*/) override {
    count_call("prune " + machine.spec.name);
    remove_copies(machine, kept);
  }

  Exports* exports() override { return environment("FAKE_EXPORTS") ? this : nullptr; }
  Json export_copy(const Instance& machine, const SavedDisks& saved, const fs::path& to,
                   Task& /*task*/) override {
    fs::copy(folder(machine, saved.id), to, fs::copy_options::recursive);
    return saved.notes;
  }
  Json import_copy(Instance& machine, const Json& notes, const fs::path& from, const std::string& id,
                   Task& /*task*/) override {
    fs::copy(from, folder(machine, id), fs::copy_options::recursive);
    return notes;
  }

  void remove_copies(const Instance& machine, const std::set<std::string>& kept) const {
    if (!fs::exists(project_)) return;
    for (const auto& entry : fs::directory_iterator(project_)) {
      const auto id = split(entry.path().filename().string(), '@').back();
      if (entry.path() == folder(machine, id) && !kept.contains(id)) fs::remove_all(entry);
    }
  }

 private:
  fs::path folder(const Instance& machine, const std::string& id = {}) const {
    return project_ / (file_name_for(machine.spec.name) + (id.empty() ? "" : "@" + id));
  }

  fs::path project_;
};

// A machine's links are the JSON in its file "faults". Its file "mac" changes with each start.
class FolderFaults : public NetworkFaults {
 public:
  explicit FolderFaults(fs::path project) : project_(std::move(project)) {}

  NetworkIdentity identify(const Instance& machine) override {
    NetworkIdentity identity{.addresses = {machine.address}};
    if (fs::exists(file(machine, "mac"))) identity.macs = {read_file(file(machine, "mac"))};
    return identity;
  }
  void apply(const Instance& machine, const std::vector<FaultyLink>& links, Task& /*task*/) override {
    count_call("faults " + machine.spec.name);
    const auto values = [](const Impairment& it) { return Json{it.cut, it.loss, it.delay.count()}; };
    auto json = Json::array();
    for (const auto& [peer, in, out] : links) {
      json.push_back({{"macs", peer.macs}, {"in", values(in)}, {"out", values(out)}});
    }
    write_atomically(file(machine, "faults"), to_text(json));
  }

  void boot(const Instance& machine) const {
    fs::remove(file(machine, "faults"));
    write_all(open_file(file(machine, "mac"), O_WRONLY | O_CREAT), random_hex(6));
  }

 private:
  fs::path file(const Instance& machine, const char* name) const {
    return project_ / file_name_for(machine.spec.name) / name;
  }

  fs::path project_;
};

// An image is a copy of the scratch machine's folder, in $FAKE_ENGINE-images.
class FolderImages : public StageImages {
 public:
  explicit FolderImages(fs::path project) : project_(std::move(project)) {}

  static fs::path files_of(const StageImage& image) { return fs::path(image.place) / image.id; }

  Json felt_settings(const MachineSpec& scratch) const override {
    return scratch.settings_for("fake").text("memory");
  }
  std::optional<SetUpLayer> set_up_layer(const MachineSpec& scratch) const override {
    const auto script = environment("FAKE_SET_UP");
    return script ? std::optional(SetUpLayer{"fake set-up", scratch, *script}) : std::nullopt;
  }
  std::optional<ImageBase> find_base(const Instance& machine) override {
    return ImageBase{machine.spec.settings_for("fake").text("image"),
                     "fake",
                     {.place = environment("FAKE_ENGINE").value() + "-images"}};
  }
  ImageBase obtain_base(const Instance& machine, Task& /*task*/) override { return *find_base(machine); }
  std::uint64_t save(Instance& scratch, StageImage& image, Task& /*task*/) override {
    const auto folder = project_ / scratch.spec.name;
    fs::remove(folder / "power");
    return fill(image, folder);
  }
  bool has(const StageImage& image) override { return fs::exists(files_of(image)); }
  bool remove(const StageImage& image, Task& /*task*/) override {
    count_call("remove image");
    fs::remove_all(files_of(image));
    return true;
  }
  void send(const StageImage& image, Parcel& parcel, Task& /*task*/) override {
    fs::copy(files_of(image), parcel.folder, fs::copy_options::recursive);
  }
  std::uint64_t receive(const Instance& /*scratch*/, const Parcel& parcel, StageImage& image,
                        Task& /*task*/) override {
    return fill(image, parcel.folder);
  }

 private:
  // Each image counts as 1 MiB.
  static std::uint64_t fill(const StageImage& image, const fs::path& source) {
    fs::create_directories(files_of(image));
    count_call("save image");
    fs::copy(source, files_of(image), fs::copy_options::recursive);
    return 1 << 20;
  }

  fs::path project_;
};

class FakeProvider : public Provider {
 public:
  explicit FakeProvider(const Owner& owner)
      : project_(fs::path(environment("FAKE_ENGINE").value()) / owner.id), root_(owner.root) {}

  void check(const MachineSpec& spec, Findings& findings) const override {
    spec.settings_for("fake").allow_only({"image", "memory"}, "fake setting", findings);
    for (const auto& network : spec.networks)
      findings.notice({"fake has no networks", network.options.where});
    for (const auto& folder : spec.folders) {
      if (folder.options.where.line != 0)
        findings.notice({"fake has no synced folders", folder.options.where});
    }
  }

  Traits traits(const MachineSpec& /*spec*/) const override {
    Traits traits{.suspend = true};
    traits.needs_box = environment("FAKE_NEEDS_BOX").has_value();
    return traits;
  }

  Change compare(const MachineSpec& existing, const MachineSpec& wanted) const override {
    const auto differs = [&](const char* name) {
      return existing.settings_for("fake").text(name) != wanted.settings_for("fake").text(name);
    };
    if (differs("image")) return Change::rebuild;
    return differs("memory") ? Change::reload : Change::none;
  }

  std::vector<Observed> observe(const std::vector<const Instance*>& machines) override {
    count_call("observe");
    std::vector<Observed> states;
    for (const auto* machine : machines) {
      const auto word =
          fs::exists(folder(*machine) / "power") ? read_file(folder(*machine) / "power") : "not_created";
      const std::map<std::string, Power> powers{{"not_created", Power::not_created},
                                                {"running", Power::running},
                                                {"stopped", Power::stopped},
                                                {"paused", Power::paused}};
      states.push_back({powers.at(word), word});
    }
    return states;
  }

  void set_up_networks(const std::vector<Instance*>& machines, Task& /*task*/) override {
    count_call("assign");
    fs::create_directories(project_);
    const auto subnet = Subnet::parse("192.0.0.0/12").value();
    AddressPool pool("fake", {subnet}, {Address::parse("192.0.2.1").value(), subnet.at(subnet.size() - 2)});
    allocate_cluster_addresses(pool, machines);
  }

  void tear_down_networks(const std::vector<const Instance*>& machines, Task& /*task*/) override {
    count_call("release");
    if (machines.empty()) fs::remove(project_);
  }

  void create(Instance& machine, Task& /*task*/) override {
    if (machine.image && !machine.image->id.empty()) {
      fs::copy(FolderImages::files_of(*machine.image), folder(machine), fs::copy_options::recursive);
    }
    switch_to("stopped", "create", machine);
  }
  Power start(Instance& machine, Task& task) override {
    const auto power = folder(machine) / "power";
    if (fs::exists(power) && read_file(power) == "stopped") faults_.boot(machine);
    switch_to("running", "start", machine);
    if (environment("FAKE_COPIES")) {
      const auto owner = fmt::format("{}:{}", ::getuid(), ::getgid());
      set_copied_folders(*connect(machine), machine, {{"/vagrant", root_, folder(machine) / "copy", owner}},
                         task);
      if (environment("FAKE_COPIES") == "and crash") write_atomically(power, "stopped");
    }
    return Power::running;
  }
  void reconfigure(Instance& machine, const MachineSpec& wanted, Task& /*task*/) override {
    machine.spec = wanted;
  }
  void halt(const Instance& machine, Halt /*how*/, Task& /*task*/) override {
    switch_to("stopped", "halt", machine);
  }
  void suspend(const Instance& machine, Task& /*task*/) override { switch_to("paused", "suspend", machine); }
  void destroy(const Instance& machine, Task& /*task*/) override {
    count_call("destroy " + machine.spec.name);
    snapshots_.remove_copies(machine, {});
    fs::remove_all(folder(machine));
  }

  std::unique_ptr<Guest> connect(const Instance& machine) override {
    return std::make_unique<FolderGuest>(folder(machine));
  }
  std::optional<SshAccess> ssh_access(const Instance& /*machine*/) override { return std::nullopt; }
  std::vector<ForwardedPort> ports(const Instance& /*machine*/) override { return {}; }

  NetworkFaults* network_faults() override { return environment("FAKE_NO_FAULTS") ? nullptr : &faults_; }
  Snapshots* snapshots() override { return environment("FAKE_NO_SNAPSHOTS") ? nullptr : &snapshots_; }
  StageImages* stage_images() override { return environment("FAKE_NO_CACHE") ? nullptr : &images_; }

 private:
  fs::path folder(const Instance& machine) const { return project_ / file_name_for(machine.spec.name); }

  void switch_to(const char* power, const std::string& call, const Instance& machine) const {
    count_call(call + " " + machine.spec.name);
    write_atomically(folder(machine) / "power", power);
  }

  fs::path project_;
  fs::path root_;
  FolderFaults faults_{project_};
  FolderSnapshots snapshots_{project_};
  FolderImages images_{project_};
};

}  // namespace
}  // namespace vprov

VPROV_PROVIDER(vprov::FakeProvider)
