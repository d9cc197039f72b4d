#include "script/result_reader.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/formats/number.h"
#include "base/json.h"
#include "base/text.h"

namespace vprov {
namespace {

constexpr std::size_t longest_field = 64 << 10;

[[noreturn]] void throw_garbled() {
  throw Error("the guest's answer is garbled",
              "Make sure that nothing writes to $VPROV_OUT after the script has ended.");
}

}  // namespace

void ResultReader::take(Stream stream, std::string_view bytes) {
  if (stream == Stream::err) {
    err_.take(bytes);
  } else {
    take_result(out_.take(bytes));
  }
}

void ResultReader::take_result(std::string_view bytes) {
  while (!bytes.empty() && expected_ != Part::nothing) {
    if (expected_ == Part::content) {
      const auto piece = bytes.substr(0, missing_);
      spool_.append(output_->second, piece);
      bytes.remove_prefix(piece.size());
      missing_ -= piece.size();
      if (missing_ == 0) expected_ = Part::name;
      continue;
    }
    const auto end = bytes.find('\0');
    field_ += bytes.substr(0, end);
    if (field_.size() > longest_field) throw_garbled();
    if (end == std::string_view::npos) return;
    bytes.remove_prefix(end + 1);
    take_field(std::exchange(field_, {}));
  }
}

void ResultReader::give_up() {
  out_.give_up();
  err_.give_up();
}

void ResultReader::take_field(const std::string& field) {
  switch (expected_) {
    case Part::name:
      expected_ = field.empty() ? Part::status : Part::size;
      if (field.empty()) break;
      if (field.find('/') != std::string::npos || field == "." || field == "..") throw_garbled();
      if (to_text(field) != Json(field).dump(-1, ' ', false, Json::error_handler_t::ignore)) {
        throw Error("the name of a file in $VPROV_OUT is not UTF-8", "Rename it.");
      }
      output_ = result_.outputs.insert_or_assign(field, "").first;
      if (result_.outputs.size() > most_outputs) {
        throw Error(fmt::format("the step left more than {} files in $VPROV_OUT", most_outputs),
                    "Pack them into one.");
      }
      break;
    case Part::size:
      if (field.starts_with('=')) result_.untouched.insert(output_->first);
      missing_ = number_in(std::string_view(field).substr(field.starts_with('=') ? 1 : 0));
      if (missing_ > most_bytes - total_) {
        throw Error(fmt::format("the step left more than {} MiB in $VPROV_OUT", most_bytes >> 20),
                    "Pass large files through a synced folder.");
      }
      total_ += missing_;
      output_->second = spool_.begin(missing_);
      expected_ = missing_ == 0 ? Part::name : Part::content;
      break;
    default:
      const auto end = std::min(field.find(' '), field.size());
      result_.edited_hosts = field.starts_with('+');
      const auto number = field.substr(0, end).substr(result_.edited_hosts ? 1 : 0);
      result_.status = static_cast<int>(std::min<std::size_t>(number_in(number), 255));
      result_.trouble = trim(std::string_view(field).substr(end));
      expected_ = Part::nothing;
  }
}

std::size_t ResultReader::number_in(std::string_view field) {
  const auto number = parse_number<std::size_t>(trim(field));
  if (!number) throw_garbled();
  return *number;
}

}  // namespace vprov
