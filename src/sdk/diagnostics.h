#pragma once

#include <functional>
#include <string>

#include "base/error.h"
#include "sdk/provider.h"

// For writing Provider::diagnose.
namespace vprov {

// The problem's hint becomes the remedy.
Diagnostic failed_diagnostic(const std::string& subject, const Problem& problem);

// `look` returns what it has found, or throws an Error.
Diagnostic run_check(const std::string& subject, const std::function<std::string()>& look);

bool is_sound(const std::vector<Diagnostic>& diagnostics);

// Where a program is, on the PATH or in the system's folders for daemons. Empty if nowhere.
std::string locate_program(const std::string& name);

// How to install those Debian packages, in the words of the host's own distribution.
std::string install_hint(const std::vector<std::string>& packages);

// Whether the host has the program `name`, which comes with that Debian package.
Diagnostic check_program(const std::string& name, const std::string& package);

}  // namespace vprov
