#pragma once

#include "cli/session.h"

namespace vprov::cli {

// Runs the machines' triggers for `event`, such as "before halt", one machine after another.
// If one fails or aborts, it reports that and throws Exit.
void fire_triggers(Session& session, const std::string& event, const std::vector<std::string>& machines);

// A command's `run`, for one that works on a project. The file's `type: :command` triggers run around `body`.
std::function<int(const Arguments&)> in_session(std::function<int(Session&)> body,
                                                Chatter chatter = Chatter::on_stdout);

}  // namespace vprov::cli
