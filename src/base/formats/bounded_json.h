#pragma once

#include <string_view>

#include "base/json.h"

namespace vprov {

// Reads JSON that a guest wrote, in time and memory that follow its length. Throws an Error that completes
// "the output...", and that never quotes the text.
Json parse_json_output(std::string_view text);
// The same for CBOR.
Json parse_untrusted_cbor(std::string_view bytes);

}  // namespace vprov
