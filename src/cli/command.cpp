#include "cli/command.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/log.h"
#include "base/masking/secrets.h"
#include "base/output.h"
#include "base/text.h"
#include "ui/interrupts.h"
#include "ui/machine_readable.h"
#include "ui/style.h"

namespace vprov::cli {
namespace {

// CLI11's help, with a command's words in its usage line and options as they are typed.
class HelpFormatter : public CLI::Formatter {
 public:
  HelpFormatter() { column_width(32); }

  std::string make_usage(const CLI::App* app, std::string path) const override {
    const auto* words = app->get_option_no_throw("words");
    const bool has_commands = !app->get_subcommands({}).empty();
    return fmt::format("\nUsage: {}{} [options]{}\n", path, has_commands ? " COMMAND" : "",
                       words == nullptr ? "" : " " + words->get_description());
  }

  std::string make_positionals(const CLI::App* /*app*/) const override { return {}; }

  std::string make_option_name(const CLI::Option* option, bool is_positional) const override {
    const auto names = Formatter::make_option_name(option, is_positional);
    return replace_all(replace_all(names, "{false}", ""), ",", ", ");
  }
};

class Parser {
 public:
  explicit Parser(const std::vector<Command>& commands) : commands_(commands) {
    app_.formatter(std::make_shared<HelpFormatter>());
    app_.set_help_flag("-h,--help", "Show the options and an example");
    app_.footer("Run 'vprov COMMAND --help' for a command's options and an example.");
    for (const auto& option : common_options()) declare(app_, option);
    declare(app_, commands);
  }

  // Null if the help was asked for, and has been printed.
  const Command* parse(const std::vector<std::string>& argv) {
    const auto dashes = std::ranges::find(argv, "--");
    arguments_.argv = argv;
    if (dashes != argv.end()) arguments_.rest.assign(dashes + 1, argv.end());
    try {
      app_.parse(std::vector<std::string>(std::make_reverse_iterator(dashes), argv.rend()));
    } catch (const CLI::Success&) {
      const auto strays = app_.remaining(true);
      if (!strays.empty() && !subcommands_of(chosen().command).empty()) reject(strays.front());
      print("{}", app_.help());
      return nullptr;
    } catch (const CLI::ExtrasError&) {
      reject(app_.remaining(true).front());
    } catch (const CLI::ArgumentMismatch&) {
      throw Error(fmt::format("{} needs a value", *std::prev(dashes)), help_hint());
    } catch (const CLI::ParseError& error) {
      throw Error(error.what(), help_hint());
    }
    if (arguments_.flag("version")) return &*std::ranges::find(commands_, "version", &Command::name);
    const auto* command = chosen().command;
    if (command == nullptr || !command->run) {
      print("{}", app_.help());
      return nullptr;
    }
    arguments_.command = app_.get_subcommands().front()->get_name();
    if (!command->takes_rest) {
      arguments_.words.insert(arguments_.words.end(), arguments_.rest.begin(), arguments_.rest.end());
    }
    if (arguments_.words.size() < command->least_words || arguments_.words.size() > command->most_words) {
      reject_words();
    }
    return command;
  }

  const Arguments& arguments() const { return arguments_; }

 private:
  struct Choice {
    const Command* command = nullptr;
    const CLI::App* app = nullptr;
    std::string path = "vprov";
  };

  void declare(CLI::App& app, const Option& option) {
    const auto keep = [this, key = option.key()](const std::string& value) {
      arguments_.options[key].push_back(value);
    };
    if (option.value.empty()) {
      app.add_flag_function(
             option.names, [keep](std::int64_t count) { keep(count > 0 ? "true" : "false"); }, option.help)
          ->take_last();
    } else {
      app.add_option(option.names, option.help)->type_name(option.value)->expected(1)->take_all()->each(keep);
    }
  }

  void declare(CLI::App& parent, const std::vector<Command>& commands) {
    parent.require_subcommand(0, 1);
    for (const auto& command : commands) {
      auto& app = *parent.add_subcommand(command.name, command.summary)->fallthrough();
      app.group(command.hidden ? "" : "Commands");
      app.footer(command.example.empty() ? "" : "Example: " + command.example);
      for (const auto& option : command.options) declare(app, option);
      if (!command.words.empty()) {
        app.add_option("words", command.words)
            ->expected(0, -1)
            ->allow_extra_args()
            ->take_all()
            ->type_name("")
            ->each([this](const std::string& word) { arguments_.words.push_back(word); });
      }
      declare(app, command.subcommands);
    }
  }

  // Null stands for the program itself.
  const std::vector<Command>& subcommands_of(const Command* command) const {
    return command == nullptr ? commands_ : command->subcommands;
  }

  Choice chosen() const {
    Choice choice{.app = &app_};
    while (!choice.app->get_subcommands().empty()) {
      const auto& candidates = subcommands_of(choice.command);
      choice.app = choice.app->get_subcommands().front();
      choice.command = &*std::ranges::find(candidates, choice.app->get_name(), &Command::name);
      choice.path += " " + choice.command->name;
    }
    return choice;
  }

  std::string help_hint() const { return fmt::format("See '{} --help'.", chosen().path); }

  [[noreturn]] void reject(const std::string& word) const {
    if (word.starts_with('-')) reject_option(word.substr(0, word.find('=')));
    if (subcommands_of(chosen().command).empty()) reject_words();
    std::vector<std::string> known;
    for (const auto& candidate : subcommands_of(chosen().command)) {
      if (!candidate.hidden) known.push_back(candidate.name);
    }
    throw Error(fmt::format("'{} {}' is not a command", chosen().path, word),
                suggest(word, known, help_hint()));
  }

  [[noreturn]] void reject_option(const std::string& name) const {
    std::vector<std::string> known;
    for (const auto* app : {chosen().app, &app_}) {
      for (const auto* option : app->get_options()) {
        for (const auto& long_name : option->get_lnames()) known.push_back("--" + long_name);
      }
    }
    throw Error(fmt::format("'{}' has no option {}", chosen().path, name), suggest(name, known, help_hint()));
  }

  [[noreturn]] void reject_words() const {
    const auto [command, app, path] = chosen();
    throw Error(command->words.empty() ? fmt::format("'{}' takes no arguments", path)
                                       : fmt::format("usage: {} {}", path, command->words),
                "For example: " + command->example);
  }

  const std::vector<Command>& commands_;
  CLI::App app_{"Runs a Vagrantfile as one plan across all of its machines.", "vprov"};
  Arguments arguments_;
};

int run_command(const std::vector<Command>& commands, const std::vector<std::string>& argv) {
  Parser parser(commands);
  std::vector<Problem> problems;
  try {
    const auto* command = parser.parse(argv);
    if (command == nullptr) return 0;
    if (parser.arguments().flag("debug")) enable_debug_log();
    const int status = command->run(parser.arguments());
    check_output();
    return status;
  } catch (const Cancelled&) {
    print_text(stderr, "Interrupted.\n");
    return ui::interrupted_status;
  } catch (const Error& error) {
    problems = error.problems();
  } catch (const std::exception& error) {
    problems = {{error.what()}};
  }
  const ui::Style style(stderr, parser.arguments().choice("color"));
  for (const auto& problem : problems) {
    const auto text = masked_problem(problem).str();
    if (parser.arguments().flag("machine-readable")) ui::print_row({}, "error-exit", {"Error", text});
    print_names(stderr, style.paint(ui::Colour::red, "error: ") + style.harmless(text) + '\n');
  }
  return 1;
}

}  // namespace

std::string Option::key() const {
  const auto start = names.find("--") + 2;
  return names.substr(start, names.find(',', start) - start);
}

std::vector<std::string> Option::spellings() const {
  return split(replace_all(names, "!", ""), ',');
}

std::vector<Option> common_options() {
  return {{"--debug,--debug-timestamp", "Log what vprov does to standard error"},
          {"--color,!--no-color", "Force colour on or off"},
          {"--machine-readable", "Print the rows that tools expect from Vagrant"},
          {"--timestamp", "As in Vagrant; the lines of --debug always have the time"},
          {"--no-tty", "Print plain lines, without the live view or progress bars"},
          {"-v,--version", "Print the version"}};
}

std::optional<std::string> Arguments::value(const std::string& name) const {
  const auto found = options.find(name);
  if (found == options.end()) return std::nullopt;
  return found->second.back();
}

std::optional<bool> Arguments::choice(const std::string& name) const {
  const auto text = value(name);
  if (!text) return std::nullopt;
  return *text == "true";
}

std::vector<std::string> Arguments::list(const std::string& name) const {
  return options.contains(name) ? split(join(options.at(name), ","), ',') : std::vector<std::string>{};
}

int dispatch(const std::vector<Command>& commands, const std::vector<std::string>& argv) {
  ui::catch_interrupts();
  const int status = run_command(commands, argv);
  return ui::was_interrupted() ? ui::interrupted_status : status;
}

}  // namespace vprov::cli
