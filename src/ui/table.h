#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vprov::ui {

using Rows = std::vector<std::vector<std::string>>;

// Lines with their cells in columns. Only a row's last cell may hold colour.
std::string table(const Rows& rows, std::string_view indent = {});

}  // namespace vprov::ui
