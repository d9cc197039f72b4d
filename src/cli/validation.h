#pragma once

#include "cli/session.h"

namespace vprov::cli {

enum class Providers { checked, ignored };

// Prints the file's notices, and throws all of its errors at once. Contacts no engine.
const Project& validated_project(Session& session, Providers providers = Providers::checked);

}  // namespace vprov::cli
