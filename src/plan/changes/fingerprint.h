#pragma once

#include <functional>

#include "plan/values.h"

namespace vprov::plan {

// Stands in a fingerprint for a part that reads a value which is not known yet.
inline constexpr std::string_view unknown_part = "?";

// The names of parts.
inline constexpr const char* uploaded_files_part = "files";
// What was at a script's URL. fingerprint_of() leaves it out, since it is known only after a download.
inline constexpr const char* download_part = "the script at its URL";
inline std::string watched_path_part(const std::string& pattern) {
  return "watch:" + pattern;
}
inline std::string watched_stage_part(const std::string& stage) {
  return "watch:stage " + stage;
}

// All that decides what the step would do now.
Fingerprint fingerprint_of(const OrderedStep& ordered, const Project& project, const NameIndex& names,
                           Values& values, PlanInputs& inputs);

// Equal for steps that get one text from one URL. Empty if the step downloads nothing that could change.
std::string download_key(const Step& step);

// "script", or "MASTER" for the part "env:MASTER".
std::string name_of_part(const std::string& part);

// The watched paths whose digests differ.
std::vector<std::string> changed_globs(const Fingerprint& before, const Fingerprint& now);

// The options that say what a step does, less the project's own path, so that a folder may move.
Json portable_options(const Step& step, const Project& project);
Json replace_references(const Json& value, const std::function<Json(std::size_t)>& replacement);
std::string digest_of(const Json& value);
// The same as for its text, without holding that.
std::string digest_of_large_text(const Content& text);

}  // namespace vprov::plan
