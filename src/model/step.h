#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/settings.h"

namespace vprov {

// A name that the file uses, and where.
struct Mention {
  std::string name;
  Location where;
};

// What `watch:` names. A Symbol is a stage; so is a String that is the name of one.
struct Watch {
  std::vector<std::string> paths;  // Globs, relative to the project.
  std::vector<Mention> stages;
};

// What a `shell`, `host` or `wait` step runs.
struct Script {
  std::optional<std::string> text;  // `inline:`, or the file's content once the step is resolved.
  std::optional<std::string> path;  // A file or a URL.
  std::map<std::string, std::string> checksums;  // By algorithm, for a URL.
  std::optional<std::string> upload_path;
  bool privileged = true;
  bool binary = false;
  bool reboot = false;
  bool reset = false;
  std::optional<double> timeout;   // A wait's own.
  std::optional<double> interval;  // Likewise.
};

// What a `file` step copies.
struct Upload {
  std::string source;  // Absolute.
  std::string destination;
};

// A provisioner or trigger that is written in Ruby.
struct RubyCall {
  std::string handle;           // Ruby finds its objects by it.
  std::string missing_program;  // One that it needs on the workstation, and that is not there.
  std::string code;             // A digest of a provisioner's own code, unless that comes with vprov.
  std::vector<std::string> settings_by_name;  // Those that are set, and that choose machines by their names.
  std::vector<std::string> servers;  // Other machines, from whose synced folders it gets the watched files.
};

// One provisioner on one machine.
struct Step {
  enum class Kind { shell, host, wait, file, ruby };
  enum class Run { once, always, never };
  // What becomes of equal steps on the machines of one stage.
  enum class Sharing { none, one_run_for_all, one_machine_runs };

  std::string type;   // As users write it: "shell", "ansible"...
  std::string name;   // The provisioner's name, or else a shell step's `name:`.
  std::string stage;  // Empty outside any block.
  int block = 0;      // Among one machine's steps, those of one block have the same number.
  int written = 0;    // Among one machine's steps, a lower number is earlier in the text.
  Run run = Run::once;
  std::optional<int> retries;
  std::optional<double> timeout;
  Watch watch;
  Sharing sharing = Sharing::none;
  Location where;

  // The options that the file set. They identify the step, and hold the values that may be references:
  // `env`, `args`, `inputs`, and a Ruby step's `settings`.
  Json options = Json::object();
  // The others, typed.
  Kind kind = Kind::shell;
  std::variant<Script, Upload, RubyCall> action;
  bool sensitive = false;

  static Kind kind_of(const std::string& type);
  // A shell step that vprov or a plugin makes up.
  static Step shell(Json options, Location where = {});

  template <typename Action>
  const Action* as() const {
    return std::get_if<Action>(&action);
  }
  std::vector<std::string> servers() const;
  bool is_wait() const { return kind == Kind::wait; }
  bool runs_on_workstation() const { return kind == Kind::host || sharing != Sharing::none; }
  bool writes_outputs() const { return kind != Kind::wait && kind != Kind::file; }
};

// As JSON it is an object with the members down to `options`, and a Ruby step's `handle`.
void from_json(const Json& json, Step& step);
void to_json(Json& json, const Step& step);
void from_json(const Json& json, Mention& mention);
void from_json(const Json& json, Watch& watch);

}  // namespace vprov
