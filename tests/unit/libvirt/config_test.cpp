#include "fixture.h"

namespace vprov::libvirt {
namespace {

TEST(Config, HasVagrantLibvirtsDefaults) {
  const auto config = File().config();
  EXPECT_EQ(config.driver, "kvm");
  EXPECT_EQ(config.memory_mib, 512);
  EXPECT_EQ(config.cpus, 1);
  EXPECT_EQ(config.pool, "default");
  EXPECT_EQ(config.cards.size(), 1);
}

TEST(Config, ReadsNumbersFromText) {
  const auto config = File().set("libvirt", "memory", R"("2048")").set("libvirt", "cpus", R"("2")").config();
  EXPECT_EQ(config.memory_mib, 2048);
  EXPECT_EQ(config.cpus, 2);
}

TEST(Config, ReportsEveryMistakeWithItsLine) {
  File file;
  file.set("libvirt", "memory", R"("lots")")
      .set("libvirt", "cpu_mdoe", R"("custom")")
      .call("libvirt", "storage", R"(["file"])", R"({"size": "big"})")
      .network("private_network", R"({"ip": "10.0.0.300"})")
      .network("private_network", R"({"ip": "10.0.0.0"})")
      .network("forwarded_port", R"({"guest": 80, "host": 70000})");
  EXPECT_THAT(
      file.errors(),
      testing::UnorderedElementsAre(
          HasSubstr("Vagrantfile:1: 'memory' must be a whole number"),
          "Vagrantfile:2: unknown libvirt setting 'cpu_mdoe'\n  Did you mean 'cpu_mode'?",
          HasSubstr("Vagrantfile:3: 'big' is not a size"), HasSubstr("Vagrantfile:4: '10.0.0.300/24'"),
          HasSubstr("Vagrantfile:5: 10.0.0.0 is no address"),
          HasSubstr("Vagrantfile:6: a forwarded port needs host:")));
}

TEST(Config, NamesWhatItLeavesOut) {
  File file;
  file.set("libvirt", "numa_nodes", "[]")
      .network("private_network",
               R"({"ip": "10.0.0.2", "libvirt__bridge_stp": "on", "hyperv__bridge": "x"})");
  EXPECT_THAT(file.errors(), IsEmpty());
  EXPECT_THAT(file.notices(), ElementsAre(HasSubstr("Vagrantfile:2: 'libvirt__bridge_stp' has no effect"),
                                          HasSubstr("Vagrantfile:1: the libvirt setting 'numa_nodes'")));
}

TEST(Config, TellsCallsFromAssignments) {
  File file;
  file.set("libvirt", "cputopology", R"({"sockets": 2})")
      .call("libvirt", "nested", "[true]")
      .call("libvirt", "cpu_mode", "[]");
  EXPECT_THAT(file.errors(),
              ElementsAre(HasSubstr("Vagrantfile:1: the libvirt setting 'cputopology' is a call"),
                          HasSubstr("Vagrantfile:2: the libvirt setting 'nested' is not a call")));
}

TEST(Config, KeepsMarkupOutOfXmlNames) {
  File file;
  file.set("libvirt", "features", R"(["gic version='2'", "acpi/><pae"])")
      .call("libvirt", "hyperv_feature", "[]", R"({"name": "a b", "state": "on"})")
      .call("libvirt", "serial", "[]", R"({"source": {"a>": "b"}})");
  EXPECT_THAT(file.errors(),
              ElementsAre(HasSubstr("Vagrantfile:1: 'acpi/><pae' cannot be a name"),
                          HasSubstr("Vagrantfile:2: 'a b'"), HasSubstr("Vagrantfile:3: 'a>'")));
}

TEST(Config, ReadsDiskSizes) {
  const auto config = File()
                          .call("libvirt", "storage", R"(["file"])")
                          .call("libvirt", "storage", R"(["file"])", R"({"size": "1.5GB"})")
                          .call("libvirt", "storage", R"(["file", {"size": 2}])")
                          .disk(R"({"name": "data", "size": 1048576})")
                          .disk(R"({"primary": true, "size": 5000})")
                          .config();
  std::vector<std::uint64_t> mebibytes(config.disks.size());
  std::ranges::transform(config.disks, mebibytes.begin(),
                         [](const ExtraDisk& disk) { return disk.size >> 20; });
  EXPECT_THAT(mebibytes, ElementsAre(10240, 1536, 2048, 1));
  EXPECT_EQ(config.root_size, 5000);
}

TEST(Config, RefusesToShareQcow2) {
  EXPECT_THAT(
      File().call("libvirt", "storage", R"(["file"])", R"({"shareable": true, "type": "qcow2"})").errors(),
      ElementsAre(HasSubstr("cannot share a qcow2 disk")));
}

TEST(Config, ForwardsListenOnLoopbackUnlessTold) {
  const auto config = File()
                          .network("forwarded_port", R"({"guest": 80, "host": "8080"})")
                          .network("forwarded_port", R"({"guest": 81, "host": 8081, "host_ip": "0.0.0.0"})")
                          .network("forwarded_port", R"({"guest": 82, "host": 8082, "disabled": true})")
                          .config();
  ASSERT_EQ(config.forwards.size(), 2);
  EXPECT_EQ(config.forwards[0].host_address, "127.0.0.1");
  EXPECT_EQ(config.forwards[1].host_address, "0.0.0.0");
}

TEST(Config, ServesOtherFolderTypesByVirtiofs) {
  File file;
  file.folder("/a", R"({"type": "nfs", "nfs_udp": false, "mount_options": ["ro,vers=3"]})")
      .folder("/b", R"({"type": "rsync"})")
      .set("libvirt", "suspend_mode", R"("managedsave")");
  const auto config = file.config();
  EXPECT_TRUE(config.has_virtiofs());
  EXPECT_FALSE(config.save_on_suspend);
  EXPECT_THAT(config.shared_folders.at(0).mount.options, ElementsAre("ro"));
  EXPECT_EQ(config.copied_folders.size(), 1);
  EXPECT_THAT(file.notices(),
              ElementsAre(HasSubstr("vers=3"), HasSubstr("nfs folder /a is served by virtiofs"),
                          HasSubstr("Vagrantfile:3: `suspend` will only pause")));
}

TEST(VirtualBox, CarriesOverMemoryCpusAndAttachedDisks) {
  File file;
  file.set("virtualbox", "memory", R"("3072")")
      .call("virtualbox", "customize",
            R"([["modifyvm", "id", "--memory", "3072", "--cpus", 4, "--audio", "none"]])")
      .call("virtualbox", "customize", R"([["createhd", "--filename", "./data", "--size", 500]])")
      .call("virtualbox", "customize", R"(["pre-boot", ["storageattach", "id", "--medium", "data.vdi"]])")
      .set("virtualbox", "gui", "true")
      .set("virtualbox", "cpus", "4");
  const auto config = file.config();
  EXPECT_EQ(config.memory_mib, 3072);
  EXPECT_EQ(config.cpus, 4);
  EXPECT_EQ(config.disks.at(0).size, 500 << 20);
  EXPECT_THAT(file.notices(), ElementsAre("Vagrantfile:1: carried over from VirtualBox: 3072 MiB of memory",
                                          HasSubstr("4 CPUs"), HasSubstr("a disk of 500 MiB"),
                                          testing::EndsWith("no meaning on libvirt: --audio"),
                                          testing::EndsWith("no meaning on libvirt: gui")));
}

TEST(VirtualBox, YieldsToWhatIsSetForLibvirt) {
  const auto config = File()
                          .set("libvirt", "memory", "700")
                          .set("virtualbox", "memory", "4096")
                          .set("virtualbox", "cpus", "2")
                          .config();
  EXPECT_EQ(config.memory_mib, 700);
  EXPECT_EQ(config.cpus, 2);
}

}  // namespace
}  // namespace vprov::libvirt
