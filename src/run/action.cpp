#include "run/action.h"

namespace vprov::run {
namespace {

const std::string value_marker("\0value", 6);

}  // namespace

Json as_referenced(Json value) {
  return Json::object({{value_marker, std::move(value)}});
}

const Json* referenced_value(const Json& entry) {
  return entry.is_object() && entry.contains(value_marker) ? &entry.front() : nullptr;
}

}  // namespace vprov::run
