#include "ruby/json_value.h"

#include <mruby/hash.h>

namespace vprov::ruby {
namespace {

// Stops an array that contains itself before the C++ stack runs out.
constexpr int deepest_data = 500;

std::vector<std::pair<mrb_value, mrb_value>> entries_of(mrb_state* mrb, mrb_value hash) {
  std::vector<std::pair<mrb_value, mrb_value>> entries;
  entries.reserve(mrb_hash_size(mrb, hash));
  const auto collect = [](mrb_state*, mrb_value key, mrb_value value, void* list) {
    static_cast<decltype(entries)*>(list)->emplace_back(key, value);
    return 0;
  };
  mrb_hash_foreach(mrb, mrb_hash_ptr(hash), collect, &entries);
  return entries;
}

std::string symbol_name(mrb_state* mrb, mrb_value symbol) {
  mrb_int length = 0;
  const char* name = mrb_sym_name_len(mrb, mrb_symbol(symbol), &length);
  return {name, static_cast<std::size_t>(length)};
}

Json plain_data(mrb_state* mrb, mrb_value value, int depth);

Json plain_array(mrb_state* mrb, mrb_value value, int depth) {
  Json array = Json::array();
  for (mrb_int i = 0; i < RARRAY_LEN(value); ++i) {
    array.push_back(plain_data(mrb, mrb_ary_entry(value, i), depth));
  }
  return array;
}

Json plain_object(mrb_state* mrb, mrb_value value, int depth) {
  const auto entries = entries_of(mrb, value);
  Json object = Json::object();
  // Growing would copy every member, because their keys are const.
  object.get_ref<Json::object_t&>().reserve(entries.size());
  // Keys of different types, such as :a and "a", can have the same text.
  bool mixed_keys = false;
  for (const auto& [key, member] : entries) {
    mixed_keys = mixed_keys || mrb_type(key) != mrb_type(entries.front().first);
    Json name = plain_data(mrb, key, depth);
    std::string text = name.is_string() ? std::move(name.get_ref<std::string&>()) : to_text(name);
    if (mixed_keys) {
      object[text] = plain_data(mrb, member, depth);
    } else {
      append(object, std::move(text), plain_data(mrb, member, depth));
    }
  }
  return object;
}

Json plain_data(mrb_state* mrb, mrb_value value, int depth) {
  if (depth > deepest_data) {
    throw RubyError("ArgumentError", "a value contains itself, or is nested too deeply");
  }
  if (mrb_nil_p(value)) return nullptr;
  if (mrb_true_p(value) || mrb_false_p(value)) return mrb_true_p(value);
  if (mrb_integer_p(value)) return mrb_integer(value);
  if (mrb_float_p(value)) return mrb_float(value);
  if (mrb_symbol_p(value)) return symbol_name(mrb, value);
  if (mrb_string_p(value)) return from_ruby<std::string>(mrb, value);
  if (mrb_array_p(value)) return plain_array(mrb, value, depth + 1);
  if (mrb_hash_p(value)) return plain_object(mrb, value, depth + 1);
  throw_wrong_type(mrb, value, "plain data");
}

mrb_value ruby_data(mrb_state* mrb, const Json& value, int depth) {
  if (depth > deepest_data) throw RubyError("ArgumentError", "a value is nested too deeply");
  if (value.is_boolean()) return mrb_bool_value(value.get<bool>());
  if (value.is_string()) return to_ruby(mrb, value.get_ref<const std::string&>());
  if (value.is_number_float() || (value.is_number_unsigned() && value.get<std::uint64_t>() > MRB_INT_MAX)) {
    return to_ruby(mrb, value.get<double>());
  }
  if (value.is_number()) return to_ruby(mrb, value.get<mrb_int>());
  if (!value.is_structured()) return mrb_nil_value();

  const mrb_value container = value.is_array() ? mrb_ary_new(mrb) : mrb_hash_new(mrb);
  const int arena = mrb_gc_arena_save(mrb);
  for (auto item = value.begin(); item != value.end(); ++item) {
    const mrb_value member = ruby_data(mrb, *item, depth + 1);
    if (value.is_array()) {
      mrb_ary_push(mrb, container, member);
    } else {
      mrb_hash_set(mrb, container, to_ruby(mrb, item.key()), member);
    }
    mrb_gc_arena_restore(mrb, arena);
  }
  return container;
}

}  // namespace

Json Convert<Json>::from(mrb_state* mrb, mrb_value value) {
  return plain_data(mrb, value, 0);
}

mrb_value Convert<Json>::to(mrb_state* mrb, const Json& value) {
  return ruby_data(mrb, value, 0);
}

}  // namespace vprov::ruby
