#include "box/download/address.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <memory>

#include "base/environment.h"
#include "base/error.h"
#include "base/formats/percent.h"
#include "base/text.h"
#include "box/format/document.h"

namespace vprov::box {
namespace {

constexpr std::string_view file_scheme = "file://";

class Url {
 public:
  explicit Url(const std::string& text) { move_to(text); }

  void move_to(const std::string& link) {
    const unsigned flags = lower_case(link).starts_with("oci://") ? CURLU_NON_SUPPORT_SCHEME : 0;
    const auto result = curl_url_set(url_.get(), CURLUPART_URL, replace_all(link, " ", "%20").c_str(), flags);
    if (result != CURLUE_OK) {
      throw Error(fmt::format("the URL is not valid: {}", curl_url_strerror(result)),
                  "Give an http, https, ftp, oci or file URL, or a path.");
    }
  }

  std::string get(CURLUPart part, unsigned flags = 0) const {
    char* text = nullptr;
    curl_url_get(url_.get(), part, &text, flags);
    const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
    return text != nullptr ? text : "";
  }

  std::string without(std::initializer_list<CURLUPart> parts) {
    for (const auto part : parts) curl_url_set(url_.get(), part, nullptr, 0);
    return get(CURLUPART_URL);
  }

 private:
  std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url_{curl_url(), curl_url_cleanup};
};

// People write `file://./a.box` and `file://~/a.box`, so what follows the scheme is read as a path.
fs::path path_in_file_url(std::string_view url, const fs::path& base) {
  std::string path(url.substr(file_scheme.size()));
  if (path.starts_with("localhost/")) path.erase(0, path.find('/'));
  auto as_written = expand_path(path, base);
  if (std::error_code too_long; fs::exists(as_written, too_long)) return as_written;
  return expand_path(percent_decoded(path), base);
}

}  // namespace

Address::Address(const std::string& text, const fs::path& base) {
  if (lower_case(text).starts_with(file_scheme)) {
    text_ = path_in_file_url(text, base);
  } else {
    text_ = is_url(text) ? Url(text).get(CURLUPART_URL) : expand_path(text, base).string();
  }
}

bool Address::is_url(std::string_view text) {
  const auto end = text.find("://");
  return end != std::string_view::npos &&
         std::ranges::all_of(text.substr(0, end), [](unsigned char c) { return std::isalnum(c) != 0; });
}

std::string Address::shown() const {
  if (!is_remote()) return printable(text_);
  return Url(text_).without({CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY, CURLUPART_FRAGMENT});
}

std::string Address::without_login() const {
  return is_remote() ? Url(text_).without({CURLUPART_USER, CURLUPART_PASSWORD}) : text_;
}

std::string Address::login() const {
  if (!is_remote()) return {};
  const Url url(text_);
  const auto login =
      url.get(CURLUPART_USER, CURLU_URLDECODE) + ":" + url.get(CURLUPART_PASSWORD, CURLU_URLDECODE);
  return login == ":" ? "" : login;
}

std::string Address::origin() const {
  if (!is_remote()) return {};
  const Url url(text_);
  return lower_case(fmt::format("{}://{}:{}", url.get(CURLUPART_SCHEME), url.get(CURLUPART_HOST),
                                url.get(CURLUPART_PORT, CURLU_DEFAULT_PORT)));
}

std::string Address::file_name() const {
  return fs::path(is_remote() ? Url(text_).get(CURLUPART_PATH, CURLU_URLDECODE) : text_).filename();
}

Address Address::follow(const std::string& link) const {
  if (!is_remote()) return {link, fs::path(text_).parent_path()};
  Url url(text_);
  url.move_to(link);
  if (url.get(CURLUPART_SCHEME) == "file") {
    throw Error(fmt::format("{} points to a file on this computer: {}", shown(), printable(link)),
                "Only a catalog that is itself a local file may do so.");
  }
  return {url.get(CURLUPART_URL), {}};
}

bool is_box_name(const std::string& text, const fs::path& base) {
  const auto extensions = split(".box .gz .img .json .ova .qcow2 .raw .xz", ' ');
  std::error_code too_long;
  if (Address::is_url(text) || fs::is_regular_file(expand_path(text, base), too_long) ||
      std::ranges::count(extensions, fs::path(text).extension().string()) > 0) {
    return false;
  }
  return text.find('/') == std::string::npos || is_short_name(text);
}

bool is_short_name(const std::string& text) {
  const auto parts = split(text, '/');
  return parts.size() == 2 && std::ranges::all_of(parts, [](const std::string& part) {
           return !part.empty() && part.find_first_of(".~") != 0 && part.find_first_of(":?#% ") == part.npos;
         });
}

}  // namespace vprov::box
