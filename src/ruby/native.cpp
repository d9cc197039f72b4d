#include "ruby/native.h"

#include <system_error>

#include "base/error.h"

namespace vprov::ruby {
namespace {

// The arguments for `Vprov::Failure.from_native`, which describe the C++ exception in flight.
mrb_value describe_current_exception(mrb_state* mrb) {
  const auto describe = [mrb](std::string_view ruby_class, std::string_view message, auto... details) {
    return to_ruby(mrb, std::tuple(ruby_class, message, details...));
  };
  try {
    throw;
  } catch (const RubyError& error) {
    return describe(error.ruby_class, error.what());
  } catch (const SystemError& error) {
    return describe("SystemCallError", error.what(), error.number);
  } catch (const std::system_error& error) {
    return describe("SystemCallError", error.what(), error.code().value());
  } catch (const Cancelled& error) {
    return describe("Interrupt", error.what());
  } catch (const Error& error) {
    if (error.problems().size() != 1) return describe("Vprov::Error", error.what());
    const Problem& problem = error.problems().front();
    return describe("Vprov::Error", problem.what, problem.hint, problem.where.str());
  } catch (const std::exception& error) {
    return describe("RuntimeError", error.what());
  }
}

}  // namespace

mrb_value run_native(mrb_state* mrb, NativeBody body, std::size_t argument_count) {
  const mrb_value* values = nullptr;
  mrb_int count = 0;
  mrb_get_args(mrb, "*!", &values, &count);
  const auto expected = static_cast<int>(argument_count);
  if (count != expected) mrb_argnum_error(mrb, count, expected, expected);

  mrb_value failure;
  try {
    return body(mrb, {values, argument_count});
  } catch (const std::exception&) {
    failure = describe_current_exception(mrb);
  }
  RClass* const failures = mrb_module_get_under(mrb, mrb_module_get(mrb, "Vprov"), "Failure");
  mrb_exc_raise(mrb, mrb_funcall(mrb, mrb_obj_value(failures), "from_native", 1, failure));
  return mrb_nil_value();
}

Natives::Natives(mrb_state* mrb)
    : mrb_(mrb), module_(mrb_define_module_under(mrb, mrb_define_module(mrb, "Vprov"), "Native")) {}

void Natives::add(const char* name, mrb_func_t method) {
  mrb_define_class_method(mrb_, module_, name, method, MRB_ARGS_ANY());
}

}  // namespace vprov::ruby
