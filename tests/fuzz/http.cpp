#include "http/upgrade.h"
#include "input.h"

namespace vprov::fuzz {

// What follows the head of an upgrade is handed on unchanged.
extern "C" int fuzz_http_upgrade(const char* data, std::size_t size) {
  Input input(data, size);
  const auto piece = input.byte() + 1;
  http::UpgradeReader reader;
  std::string fed;
  std::optional<http::Reply> reply;
  accepts([&] {
    in_pieces(input.rest(), piece, [&](auto bytes) {
      if (reply) return;
      fed += bytes;
      reply = reader.feed(bytes);
    });
    require(!reply || !is_upgrade(*reply) || fed.ends_with("\n" + reply->body));
    reader.finish();
  });
  return 0;
}

}  // namespace vprov::fuzz
