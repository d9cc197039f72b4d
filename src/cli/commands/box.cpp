#include "cli/commands/box.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/output.h"
#include "base/text.h"
#include "box/add.h"
#include "box/format/document.h"
#include "box/names/container_image.h"
#include "box/names/user_table.h"
#include "box/store/repackage.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "ui/console_task.h"
#include "ui/machine_readable.h"

namespace vprov::cli {
namespace {

using box::StoredBox;

// Vagrant's older form is `box add NAME SOURCE`.
box::Request request_to_add(const Arguments& arguments) {
  const auto option = [&](const char* name) { return arguments.value(name).value_or(""); };
  box::Request request{.name = arguments.words.size() == 2 ? arguments.words.front() : option("name"),
                       .sources = {arguments.words.back()},
                       .folder = fs::current_path(),
                       .wanted = {box::Constraint::parse(option("box-version")), option("provider"),
                                  architecture_named(option("architecture"))},
                       .checksum_list = option("checksum-url")};
  if (const auto& provider = request.wanted.provider;
      !provider.empty() && !box::Variant{.provider = provider}.is_bootable()) {
    throw Error(fmt::format("boxes for the provider '{}' cannot be used", provider),
                "Choose libvirt or virtualbox.");
  }
  if (arguments.value("checksum") || arguments.value("checksum-type")) {
    if (option("checksum").empty()) throw Error("no checksum was given", "Give one with --checksum.");
    request.checksum = box::Checksum::parse(option("checksum"), option("checksum-type"));
  }
  if (const auto label = arguments.value("as-version")) {
    request.label = box::Version::parse(*label);
    if (!request.label) throw Error(fmt::format("'{}' is not a version", *label), "Write one like 1.2.3.");
  }
  apply_download_options(arguments, request);
  return request;
}

int run_box_add(const Arguments& arguments) {
  ui::ConsoleTask task(output_options(arguments));
  const auto replaces = arguments.flag("force");
  const box::FetchOptions options{replaces ? box::IfStored::replace : box::IfStored::refuse,
                                  arguments.flag("clean") ? box::Partial::discard : box::Partial::resume};
  box::add(request_to_add(arguments), options, confirm_if_terminal, task);
  if (replaces) box::collect_garbage(images_in_use(task), task);
  return 0;
}

int run_box_source(const Arguments& arguments) {
  const box::Wanted wanted{.versions = box::Constraint::parse(arguments.value("box-version").value_or("")),
                           .architecture = architecture_named(arguments.value("architecture").value_or(""))};
  box::check_name(arguments.words.front());
  for (const auto& line : box::describe_sources(arguments.words.front(), wanted)) print("{}\n", line);
  return 0;
}

int run_box_image(const Arguments& arguments) {
  const auto& name = arguments.words.front();
  box::check_name(name);
  if (arguments.words.size() == 2) {
    if (trim(arguments.words.back()).empty())
      throw Error("the image has no name", "Write it like debian:12.");
    print("Saved in your box table, {}\n", box::map_to_image(name, arguments.words.back()));
  }
  const auto image = box::ContainerImage::of(name, {});
  print("{}, {}\n", image.name, image.description);
  if (!image.doubt.empty()) print("  vprov asks before it uses the image, since {}\n", image.doubt);
  return 0;
}

int run_box_repackage(const Arguments& arguments) {
  auto words = arguments.words;
  words.resize(3);
  const auto stored = box::find_to_repackage(
      words[0], words[1], words[2], architecture_named(arguments.value("architecture").value_or("")));
  const auto file = arguments.value("output").value_or("package.box");
  ui::ConsoleTask task(output_options(arguments));
  box::repackage(stored, file, task);
  task.say(fmt::format("Wrote the box {} to {}", stored.str(), file));
  return 0;
}

void print_box_for_tools(const StoredBox& stored) {
  const auto row = [](const char* type, const std::string& data) { ui::print_row({}, type, {data}); };
  row("box-name", stored.name);
  row("box-provider", stored.variant.provider);
  row("box-version", stored.variant.version.str());
  if (!stored.variant.architecture.empty()) row("box-architecture", stored.variant.architecture);
}

void print_box_info(const StoredBox& stored) {
  const auto file = stored.files / "info.json";
  if (!fs::is_regular_file(file)) return;
  const auto info =
      box::parse_document(box::read_limited(file, box::largest_description, file.string()), file.string());
  for (const auto& item : info.items()) {
    print("  - {}: {}\n", box::printable(item.key()), box::text_in(info, item.key().c_str()));
  }
}

int run_box_list(const Arguments& arguments) {
  Findings findings;
  const auto boxes = box::all_stored_boxes(findings);
  std::size_t width = 0;
  for (const auto& stored : boxes) width = std::max(width, stored.name.size());
  for (const auto& stored : boxes) {
    if (arguments.flag("machine-readable")) {
      print_box_for_tools(stored);
      continue;
    }
    const auto remark = stored.owner == StoredBox::Owner::vagrant ? "in Vagrant's store" : stored.description;
    print("{:{}} ({}){}{}\n", stored.name, width, stored.variant.str(), remark.empty() ? "" : "  ", remark);
    if (arguments.flag("box-info")) findings.attempt([&] { print_box_info(stored); });
  }
  findings.throw_errors();
  if (boxes.empty() && !arguments.flag("machine-readable")) {
    print("There are no boxes. Add one with 'vprov box add'.\n");
  }
  return 0;
}

Command box_add_command() {
  return {.name = "add",
          .summary = "Store a box or a cloud image from a file, a URL, a catalog, an OCI registry or a name",
          .example = "vprov box add --name team/base base.box",
          .words = "SOURCE",
          .least_words = 1,
          .most_words = 2,
          .options = with_download_options(
              {{"--name", "What to call a box that comes without a catalog", "NAME"},
               {"--as-version", "The version of a box that comes without a catalog (default: 0)", "VERSION"},
               {"--box-version", "The versions to choose from in a catalog", "CONSTRAINT"},
               {"--provider", "The format: libvirt or virtualbox (default: libvirt if there is one)", "NAME"},
               {"-a,--architecture", "The architecture (default: the host's)", "NAME"},
               {"--checksum", "The checksum that the file must have", "DIGITS"},
               {"--checksum-type", "md5, sha1, sha256, sha384 or sha512 (default: by its length)", "TYPE"},
               {"--checksum-url", "A file such as SHA256SUMS that lists the checksum", "URL"},
               {"-f,--force", "Replace a stored box of the same name and version"},
               {"-c,--clean", "Start an unfinished download again"}}),
          .run = run_box_add};
}

Command box_list_command() {
  return {.name = "list",
          .summary = "List the stored boxes, Vagrant's included",
          .example = "vprov box list",
          .options = {{"-i,--box-info", "Show each box's info.json"}},
          .run = run_box_list};
}

Command box_source_command() {
  return {.name = "source",
          .summary = "Show where a box would come from, without using the network",
          .example = "vprov box source debian/bookworm64",
          .words = "NAME",
          .least_words = 1,
          .most_words = 1,
          .options = {{"--box-version", "The versions that are asked for", "CONSTRAINT"},
                      {"-a,--architecture", "The architecture (default: the host's)", "NAME"}},
          .run = run_box_source};
}

Command box_image_command() {
  return {.name = "image",
          .summary = "Say or set which image takes a box's place in a container",
          .example = "vprov box image team/base debian:12",
          .words = "NAME [IMAGE]",
          .least_words = 1,
          .most_words = 2,
          .run = run_box_image};
}

Command box_repackage_command() {
  return {.name = "repackage",
          .summary = "Turn a stored box, Vagrant's too, back into a file",
          .example = "vprov box repackage team/base libvirt 1.2.0",
          .words = "NAME [PROVIDER [VERSION]]",
          .least_words = 1,
          .most_words = 3,
          .options = {{"--output", "The file to write (default: package.box)", "FILE"},
                      {"-a,--architecture", "The architecture, if the box has several", "NAME"}},
          .run = run_box_repackage};
}

}  // namespace

std::vector<Option> with_download_options(std::vector<Option> options) {
  options.insert(options.end(), {{"--insecure", "Accept any TLS certificate"},
                                 {"--cacert", "The certificate of the authority to trust", "FILE"},
                                 {"--capath", "A folder of such certificates", "FOLDER"},
                                 {"--cert", "A client certificate", "FILE"},
                                 {"--location-trusted", "Send the URL's password to other hosts too"}});
  return options;
}

void apply_download_options(const Arguments& arguments, box::Request& request) {
  request.access.insecure |= arguments.flag("insecure");
  request.access.trust_redirects |= arguments.flag("location-trusted");
  for (const auto* option : {"cacert", "capath", "cert"}) {
    if (const auto path = arguments.value(option)) request.use_certificate(option, fs::absolute(*path));
  }
}

Command box_command() {
  return {.name = "box",
          .summary = "Manage the images that VMs start from",
          .example = "vprov box add --name team/base base.box",
          .subcommands = {box_add_command(), box_list_command(), box_remove_command(), box_outdated_command(),
                          box_update_command(), box_prune_command(), box_source_command(),
                          box_image_command(), box_repackage_command()}};
}

}  // namespace vprov::cli
