#include "base/formats/bounded_json.h"

#include <fmt/core.h>

#include <map>
#include <vector>

#include "base/error.h"

namespace vprov {
namespace {

// The library's own builder searches an object for each new key, and sets no limits.
class OutputBuilder final : public Json::json_sax_t {
 public:
  OutputBuilder() { open_.push_back({Json::array()}); }
  Json result() { return std::move(open_.front().container.front()); }

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(std::int64_t value) override { return add(value); }
  bool number_unsigned(std::uint64_t value) override { return add(value); }
  bool number_float(double value, const std::string& /*text*/) override { return add(value); }
  bool string(std::string& value) override { return add(value); }
  bool binary(Json::binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Json::object()); }
  bool start_array(std::size_t /*size*/) override { return open(Json::array()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(std::string& name) override {
    open_.back().key = name;
    return true;
  }

  bool parse_error(std::size_t byte, const std::string& /*token*/, const Json::exception& error) override {
    if (dynamic_cast<const Json::out_of_range*>(&error) != nullptr) {
      throw Error("holds a number that is too large");
    }
    throw Error(fmt::format("is not valid JSON (at byte {})", byte));
  }

 private:
  static constexpr std::size_t deepest = 100;
  static constexpr std::size_t most_values = 2'000'000;

  struct Open {
    Json container;
    std::string key;
    std::map<std::string, std::ptrdiff_t> places;
  };

  bool open(Json container) {
    if (open_.size() > deepest) throw Error(fmt::format("is nested more than {} deep", deepest));
    open_.push_back({std::move(container)});
    return true;
  }

  bool close() {
    auto container = std::move(open_.back().container);
    open_.pop_back();
    return add(std::move(container));
  }

  bool add(Json value) {
    if (++values_ > most_values) throw Error(fmt::format("holds more than {} values", most_values));
    auto& [container, name, places] = open_.back();
    if (container.is_array()) {
      container.push_back(std::move(value));
    } else if (const auto [place, fresh] = places.try_emplace(name, std::ssize(container)); fresh) {
      append(container, std::move(name), std::move(value));
    } else {
      std::next(container.get_ref<Json::object_t&>().begin(), place->second)->second = std::move(value);
    }
    return true;
  }

  std::vector<Open> open_;  // The first is a holder for the result.
  std::size_t values_ = 0;
};

// The library calls itself for each piece of a string that has no length, and so can be led off the stack.
// vprov writes every length.
void require_cbor_lengths(std::string_view bytes) {
  constexpr unsigned byte_string = 2;
  constexpr unsigned text_string = 3;
  constexpr unsigned first_long_form = 24;
  constexpr unsigned last_long_form = 27;
  const auto take = [&](std::uint64_t count) {
    const auto taken = bytes.substr(0, count);
    bytes.remove_prefix(taken.size());
    return taken;
  };
  while (!bytes.empty()) {
    const unsigned head = static_cast<unsigned char>(take(1).front());
    std::uint64_t number = head % 32;
    if (number > last_long_form) throw Error("holds a value without a length");
    if (number >= first_long_form) {
      for (const unsigned char byte : take(1U << (std::exchange(number, 0) - first_long_form)))
        number = number << 8 | byte;
    }
    if (head / 32 == byte_string || head / 32 == text_string) take(number);
  }
}

}  // namespace

Json parse_json_output(std::string_view text) {
  OutputBuilder builder;
  Json::sax_parse(text, &builder);
  return builder.result();
}

Json parse_untrusted_cbor(std::string_view bytes) {
  require_cbor_lengths(bytes);
  OutputBuilder builder;
  if (!Json::sax_parse(bytes, &builder, Json::input_format_t::cbor))
    throw Error("holds more than text and numbers");
  return builder.result();
}

}  // namespace vprov
