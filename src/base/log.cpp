#include "base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "base/masking/secrets.h"

namespace vprov {
namespace {

std::shared_ptr<spdlog::logger> debug_logger;

}  // namespace

void enable_debug_log() {
  debug_logger = std::make_shared<spdlog::logger>("vprov", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  debug_logger->set_level(spdlog::level::debug);
  debug_logger->set_pattern("%H:%M:%S.%e debug [%t] %v");
}

bool debug_log_enabled() {
  return debug_logger != nullptr;
}

void write_debug_log(std::string_view message) {
  const auto text = masked(message);
  debug_logger->log(spdlog::level::debug, spdlog::string_view_t(text.data(), text.size()));
}

}  // namespace vprov
