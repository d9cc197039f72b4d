#pragma once

#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/files.h"
#include "base/text.h"

namespace vprov::http {

struct Request {
  std::string method = "GET";
  std::string origin;                // "https://HOST:PORT"
  std::string path;                  // With its query.
  std::vector<std::string> headers;  // "Name: value"
  std::optional<std::string> body;
  fs::path upload;                             // A file to send as the body.
  std::function<void(std::string_view)> sink;  // Takes the body of a success as it comes.
  std::stop_token stop;
};

struct Reply {
  long status = 0;
  std::string body;
  std::map<std::string, std::string> headers;  // By their names in lower case.

  void add_header(std::string_view name, std::string_view value) { headers.emplace(lower_case(name), value); }

  std::string header(const std::string& name) const { return headers.contains(name) ? headers.at(name) : ""; }
};

}  // namespace vprov::http
