#include "box/format/document.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <limits>

#include "base/error.h"

namespace vprov::box {
namespace {

constexpr int deepest_document = 32;

int nesting_of(std::string_view json) {
  int depth = 0;
  int deepest = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < json.size(); ++i) {
    const char c = json[i];
    if (c == '\\') ++i;
    if (c == '"') quoted = !quoted;
    if (!quoted && (c == '[' || c == '{')) deepest = std::max(deepest, ++depth);
    if (!quoted && (c == ']' || c == '}')) --depth;
  }
  return deepest;
}

}  // namespace

void check_size(std::uint64_t size, std::size_t limit, std::string_view title) {
  if (size > limit) throw Error(fmt::format("{} is larger than the limit of {} MiB", title, limit >> 20));
}

std::string read_limited(const fs::path& file, std::size_t limit, std::string_view title) {
  check_size(fs::file_size(file), limit, title);
  return read_file(file);
}

Document parse_document(std::string_view text, std::string_view title) {
  if (nesting_of(text) > deepest_document) {
    throw Error(fmt::format("{} is nested deeper than the limit of {} levels", title, deepest_document));
  }
  try {
    auto document = Document::parse(text);
    if (!document.is_object()) throw Error(fmt::format("{} is not a JSON object", title));
    return document;
  } catch (const Document::parse_error& error) {
    const auto before = text.substr(0, error.byte - 1);
    throw Error(fmt::format("{} is not valid JSON, at line {}", title, std::ranges::count(before, '\n') + 1));
  } catch (const Document::out_of_range&) {
    throw Error(fmt::format("{} holds a number that is too large", title));
  }
}

std::string text_in(const Document& object, const char* key) {
  const auto found = object.find(key);
  if (found == object.end()) return {};
  if (found->is_string()) return printable(found->get_ref<const std::string&>());
  return found->is_number() ? found->dump() : "";
}

const Document& list_in(const Document& object, const char* key) {
  static const Document none = Document::array();
  const auto found = object.find(key);
  return found != object.end() && found->is_array() ? *found : none;
}

std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(
      result, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return result;
}

std::string read_at(const Fd& file, std::uint64_t offset, std::size_t count) {
  if (offset > std::numeric_limits<off_t>::max() - count) return {};
  std::string bytes(count, '\0');
  const auto got = TEMP_FAILURE_RETRY(::pread(file.get(), bytes.data(), count, static_cast<off_t>(offset)));
  if (got < 0) throw_errno("cannot read a file of the box");
  bytes.resize(got);
  return bytes;
}

std::string head_of(const fs::path& file) {
  return read_at(open_file(file, O_RDONLY), 0, head_size);
}

}  // namespace vprov::box
