#include "config/names.h"

#include "base/formats/json_pointer.h"
#include "sdk/container/settings.h"

namespace vprov::docker {
std::string label_of(const Json& object, const std::string& name) {
  return text_at(object, "/Labels/" + name);
}

std::string name_part(const std::string& text) {
  return container::keep_only(text, "_.");
}

bool is_image_name(const std::string& image) {
  return image == container::keep_only(image, "_.:/@") && image.find("/.") == std::string::npos;
}

std::string with_tag(const std::string& image) {
  return image.find(':', image.rfind('/') + 1) == std::string::npos ? image + ":latest" : image;
}

std::string registry_of(const std::string& image) {
  const auto first = image.substr(0, image.find('/'));
  const bool is_host = first == "localhost" || first.find_first_of(".:") != std::string::npos;
  return first != image && is_host ? registry_at(first) : docker_hub;
}

std::string registry_at(const std::string& url) {
  const auto scheme = url.find("://");
  auto host = url.substr(scheme == std::string::npos ? 0 : scheme + 3);
  host = host.substr(0, host.find('/'));
  return host.empty() || host.ends_with(".docker.io") ? docker_hub : host;
}

}  // namespace vprov::docker
