#include "vagrantfile/vagrantfile.h"

#include "base/environment.h"
#include "base/text.h"
#include "model/provider_aliases.h"
#include "model/script_rules.h"
#include "vagrantfile/config_secrets.h"
#include "vagrantfile/config_view.h"

namespace vprov::ruby {
namespace {

constexpr const char* loader = "Vprov::Loader";

std::optional<fs::path> vagrantfile_in(const fs::path& folder, const std::vector<std::string>& names) {
  for (const auto& name : names) {
    std::error_code unreadable;
    if (fs::is_regular_file(folder / name, unreadable)) return folder / name;
  }
  return std::nullopt;
}

const std::vector<std::string>& usual_names() {
  static const std::vector<std::string> names{"Vagrantfile", "vagrantfile"};
  return names;
}

fs::path starting_folder() {
  const auto chosen = environment("VAGRANT_CWD");
  if (!chosen) return fs::current_path();
  const auto folder = expand_path(*chosen, fs::current_path());
  if (!fs::is_directory(folder)) {
    throw Error("VAGRANT_CWD names " + folder.string() + ", which is not a folder",
                "Correct it, or unset it.");
  }
  return fs::canonical(folder);
}

// Null if there is none, or if it is the project's own.
Json home_vagrantfile(const fs::path& project_file) {
  const auto home = vagrantfile_in(vagrant_home(), usual_names());
  return home && !fs::equivalent(*home, project_file) ? Json(home->string()) : Json();
}

}  // namespace

std::optional<fs::path> find_vagrantfile() {
  const auto name = environment("VAGRANT_VAGRANTFILE");
  const auto names = name ? std::vector{*name} : usual_names();
  for (auto folder = starting_folder();; folder = folder.parent_path()) {
    if (const auto file = vagrantfile_in(folder, names)) {
      return fs::canonical(file->parent_path()) / file->filename();
    }
    if (folder == folder.root_path()) return std::nullopt;
  }
}

Vagrantfile::Vagrantfile(const fs::path& file, Surroundings surroundings) {
  const auto root = file.parent_path().string();
  if (environment("VPROV_EVALUATING") == root) {
    throw Error("the Vagrantfile in " + root + " starts vprov on itself, which would never end",
                "Run that command outside the Vagrantfile.");
  }
  interpreter_.define("suggest", [](const Json& arguments) -> Json {
    return suggest(arguments.at(0).get<std::string>(), arguments.at(1), arguments.at(2));
  });
  interpreter_.define(
      "box_vagrantfile", [find = std::move(surroundings.box_vagrantfile)](const Json& arguments) {
        const auto found = find ? find(arguments.at(0).get<Settings>(), arguments.at(1)) : std::nullopt;
        return found ? Json(found->string()) : Json();
      });
  interpreter_.define("script_url?", [](const Json& arguments) -> Json {
    return is_script_url(arguments.at(0).get<std::string>());
  });
  interpreter_.define("provider_called", [](const Json& arguments) -> Json {
    return provider_called(arguments.at(0).get<std::string>());
  });
  interpreter_.define("secret_name?", [](const Json& arguments) -> Json {
    return is_secret_name(arguments.at(0).get<std::string>());
  });
  interpreter_.define("longest_word", [](const Json&) -> Json { return longest_word; });
  auto existing = Json::object();
  for (const auto* spec : surroundings.existing) {
    append(existing, spec->name, Json{{"provider", spec->provider}, {"standing_in", spec->standing_in}});
  }
  const Json facts{{"argv", surroundings.argv},
                   {"usable_providers", surroundings.usable_providers},
                   {"requested_provider", surroundings.requested_provider},
                   {"existing", existing}};
  interpreter_.call(loader, "open", Json::array({home_vagrantfile(file), file.string(), root, facts}));
}

Project Vagrantfile::project() {
  return interpreter_.call(loader, "export", Json::array({false})).get<Project>();
}

Json Vagrantfile::config() {
  return config_view(interpreter_.call(loader, "export", Json::array({true})));
}

std::vector<Json> Vagrantfile::derive(std::size_t reference, const Json& source) {
  return interpreter_.call(loader, "derive", Json::array({reference, source})).get<std::vector<Json>>();
}

}  // namespace vprov::ruby
