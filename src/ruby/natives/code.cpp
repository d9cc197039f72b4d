// Compiling and running Ruby code.

#include <mruby.h>
#include <mruby/compile.h>
#include <mruby/dump.h>
#include <mruby/proc.h>

#include "base/environment.h"
#include "ruby/mrblib.h"
#include "ruby/native.h"
#include "ruby/natives/groups.h"

namespace vprov::ruby {
namespace {

mrb_value run_at_top_level(mrb_state* mrb, RProc* code) {
  code->upper = nullptr;
  code->c = mrb->proc_class;
  code->e.target_class = mrb->object_class;
  return mrb_yield_with_class(mrb, mrb_obj_value(code), 0, nullptr, mrb_top_self(mrb), mrb->object_class);
}

bool is_embedded(const std::string& name) {
  return find_bytecode(name.c_str()) != nullptr;
}

mrb_value run_embedded(mrb_state* mrb, mrb_value) {
  const char* name = nullptr;
  mrb_get_args(mrb, "z", &name);
  const std::uint8_t* bytecode = find_bytecode(name);
  if (bytecode == nullptr) mrb_raisef(mrb, E_ARGUMENT_ERROR, "mrblib has no %s", name);
  mrbc_context context{};
  context.no_exec = true;
  return run_at_top_level(mrb, mrb_proc_ptr(mrb_load_irep_cxt(mrb, bytecode, &context)));
}

mrb_value run_source(mrb_state* mrb, mrb_value) {
  const char* source = nullptr;
  const char* path = nullptr;
  mrb_int length = 0;
  mrb_get_args(mrb, "sz", &source, &length, &path);
  mrbc_context* context = mrbc_context_new(mrb);
  context->no_exec = true;
  context->capture_errors = true;
  mrbc_filename(mrb, context, path);
  const mrb_value code = mrb_load_nstring_cxt(mrb, source, length, context);
  mrbc_context_free(mrb, context);
  if (mrb->exc != nullptr) mrb_exc_raise(mrb, mrb_obj_value(std::exchange(mrb->exc, nullptr)));
  return run_at_top_level(mrb, mrb_proc_ptr(code));
}

// For a fault in mrblib that strikes before Ruby can report it.
mrb_value print_error(mrb_state* mrb, mrb_value) {
  mrb->exc = mrb_obj_ptr(mrb_get_arg1(mrb));
  mrb_print_error(mrb);
  mrb->exc = nullptr;
  return mrb_nil_value();
}

std::string read_source(const std::string& path) {
  return read_file(path);
}

std::optional<std::string> setting(const std::string& name) {
  return environment(name.c_str());
}

}  // namespace

void define_code_natives(Natives& natives) {
  natives.define<is_embedded>("embedded?");
  natives.add("run_embedded", run_embedded);
  natives.add("run_source", run_source);
  natives.add("print_error", print_error);
  natives.define<read_source>("read_source");
  natives.define<setting>("setting");
}

}  // namespace vprov::ruby
