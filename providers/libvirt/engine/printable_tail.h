#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vprov::libvirt {

// The last lines of a guest's output, without anything that a terminal would act on.
std::vector<std::string> printable_tail(std::string_view output);

}  // namespace vprov::libvirt
