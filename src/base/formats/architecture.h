#pragma once

#include <string>
#include <string_view>

// A processor has two names: the kernel's "machine", as in x86_64, and the "architecture" of boxes and
// images, as in amd64.
namespace vprov {

const std::string& host_machine_name();
std::string host_architecture();

// From either name. "auto" and "unknown" name none, and become empty.
std::string architecture_named(std::string_view name);
std::string machine_name_of(const std::string& architecture);

}  // namespace vprov
