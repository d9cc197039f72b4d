#include "box/download/address.h"
#include "box/download/checksum.h"
#include "box/download/oci.h"
#include "box/download/wildcard.h"
#include "box/format/disk.h"
#include "box/format/document.h"
#include "box/format/hardware.h"
#include "box/format/ovf.h"
#include "box/names/recognise.h"
#include "box/names/table.h"
#include "box/names/user_table.h"
#include "box/version.h"
#include "doubles.h"
#include "input.h"

namespace vprov::fuzz {

extern "C" int fuzz_version(const char* data, std::size_t size) {
  Input input(data, size);
  const auto a = box::Version::parse(input.line());
  const auto b = box::Version::parse(input.line());
  if (a && b) require((*a < *b) == (*b > *a) && box::Version::parse(a->str()) == a);
  accepts([&] {
    const auto constraint = box::Constraint::parse(input.rest());
    if (const auto example = constraint.example()) require(constraint.allows(*example));
    if (a && a == b && constraint.str().find('~') == std::string::npos) {
      require(constraint.allows(*a) == constraint.allows(*b));
    }
  });
  return 0;
}

extern "C" int fuzz_checksum(const char* data, std::size_t size) {
  accepts([&] {
    const auto listed = box::ChecksumList({data, size}, "a.sha256").find("a");
    if (!listed) return;
    const auto& checksum = *listed;
    require(checksum.digits.find_first_not_of("0123456789abcdef") == std::string::npos);
    require(box::Checksum::parse(checksum.digits, checksum.algorithm).str() == checksum.str());
  });
  return 0;
}

extern "C" int fuzz_qcow2(const char* data, std::size_t size) {
  const auto bytes = std::string("QFI\xfb\0\0\0", 7).append(data, size);
  if (accepts([&] { box::inspect_qcow2(file_with(bytes)); })) {
    require(bytes.substr(8, 8) == std::string(8, '\0'));  // No backing file.
  }
  return 0;
}

extern "C" int fuzz_vmdk(const char* data, std::size_t size) {
  // The first bytes are the header's fields, and the others are the descriptor.
  auto bytes = std::string("KDMV").append(data, size);
  bytes.insert(std::min<std::size_t>(bytes.size(), 48), 512 - 48, '\0');
  if (accepts([&] { box::inspect_vmdk(file_with(bytes)); })) {
    require(std::string_view(bytes.c_str() + 512).find("parentFileNameHint") == std::string_view::npos);
  }
  return 0;
}

extern "C" int fuzz_box_document(const char* data, std::size_t size) {
  accepts([&] {
    const auto document = box::parse_document({data, size}, "a catalog");
    require(box::text_in(document, "a").find('\033') == std::string::npos);
    require(box::list_in(document, "b").is_array());
  });
  return 0;
}

extern "C" int fuzz_box_name(const char* data, std::size_t size) {
  const auto name = box::recognise({data, size});
  if (name) require(box::find_distribution(name->system.distribution) != nullptr);
  return 0;
}

extern "C" int fuzz_box_table(const char* data, std::size_t size) {
  accepts([&] {
    for (const auto& image : box::BoxTable::parse({data, size}, "a table", "/").images) {
      require(image.checksum || !image.checksum_list.empty());
    }
  });
  return 0;
}

extern "C" int fuzz_folder_listing(const char* data, std::size_t size) {
  const auto name = box::newest_match("*", box::files_in_listing({data, size}));
  if (name) require(name->find_first_of("/:") == std::string::npos && *name != "..");
  return 0;
}

extern "C" int fuzz_box_hardware(const char* data, std::size_t size) {
  box::boots_only_by_uefi({data, size});
  accepts([&] { require(box::Ovf::parse({data, size}, "an OVF file").cpus >= 0); });
  return 0;
}

extern "C" int fuzz_user_box_table(const char* data, std::size_t size) {
  file_with({data, size}, "vprov/boxes.json");
  accepts([&] {
    const auto mapping = box::UserMapping::of("a");
    require(mapping.names.front() == "a");
    require(mapping.source.empty() || mapping.source.starts_with('/') ||
            box::Address::is_url(mapping.source));
  });
  return 0;
}

extern "C" int fuzz_box_address(const char* data, std::size_t size) {
  Input input(data, size);
  accepts([&] {
    const box::Address address(input.line(), scratch_folder());
    require(box::Address(address.shown(), "/").login().empty());
    require(address.file_name().find('/') == std::string::npos);
    // No server leads to a file of the host.
    require(address.follow(input.rest()).is_remote() || !address.is_remote());
  });
  return 0;
}

extern "C" int fuzz_oci_manifest(const char* data, std::size_t size) {
  const auto image = file_with({data, size}, "image/manifest.json").parent_path();
  accepts([&] {
    for (const auto& layer : box::layers_in(image, "it")) require(layer.parent_path() == image);
  });
  return 0;
}

extern "C" int fuzz_skopeo_complaint(const char* data, std::size_t size) {
  require(box::skopeo_complaint({data, size}).find('\033') == std::string::npos);
  return 0;
}

}  // namespace vprov::fuzz
