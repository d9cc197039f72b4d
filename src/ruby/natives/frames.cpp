// Where in the user's files Ruby is.

#include <mruby.h>
#include <mruby/debug.h>
#include <mruby/proc.h>

#include "ruby/native.h"
#include "ruby/natives/groups.h"
#include "ruby/runtime.h"

namespace vprov::ruby {
namespace {

// "file:line" if the code is the user's, and nil if not.
mrb_value user_location(mrb_state* mrb, const RProc* proc, const mrb_code* next_instruction) {
  if (proc == nullptr || MRB_PROC_CFUNC_P(proc)) return mrb_nil_value();
  const mrb_irep* irep = proc->body.irep;
  if (irep == nullptr || irep->debug_info == nullptr || irep->debug_info->flen == 0) return mrb_nil_value();
  const auto& files = Runtime::of(mrb).user_files;
  const auto file = files.find(irep->debug_info->files[0]->filename_sym);
  if (file == files.end()) return mrb_nil_value();
  const auto offset = next_instruction > irep->iseq ? next_instruction - irep->iseq - 1 : 0;
  return to_ruby(mrb, file->second + ':' + std::to_string(mrb_debug_get_line(mrb, irep, offset)));
}

mrb_value current_location(mrb_state* mrb, mrb_value) {
  for (const mrb_context* fiber = mrb->c; fiber != nullptr; fiber = fiber->prev) {
    for (auto depth = fiber->ci - fiber->cibase; depth >= 0; --depth) {
      const mrb_value location = user_location(mrb, fiber->cibase[depth].proc, fiber->cibase[depth].pc);
      if (!mrb_nil_p(location)) return location;
    }
  }
  return mrb_nil_value();
}

mrb_value proc_location(mrb_state* mrb, mrb_value proc) {
  if (!mrb_proc_p(proc)) throw_wrong_type(mrb, proc, "Proc");
  return user_location(mrb, mrb_proc_ptr(proc), nullptr);
}

std::optional<std::string> user_file_name(mrb_state* mrb, std::string_view path) {
  const auto& files = Runtime::of(mrb).user_files;
  const auto file = files.find(mrb_intern_check(mrb, path.data(), path.size()));
  return file == files.end() ? std::nullopt : std::optional(file->second);
}

std::string name_from_root(const Runtime& runtime, std::string_view path) {
  return std::string(path.starts_with(runtime.root) ? path.substr(runtime.root.size()) : path);
}

void add_user_file(mrb_state* mrb, std::string_view path) {
  Runtime& runtime = Runtime::of(mrb);
  runtime.user_files[mrb_intern(mrb, path.data(), path.size())] = name_from_root(runtime, path);
}

void set_root(mrb_state* mrb, const std::string& folder) {
  Runtime& runtime = Runtime::of(mrb);
  runtime.root = folder.ends_with('/') ? folder : folder + '/';
  for (auto& [path, name] : runtime.user_files) name = name_from_root(runtime, mrb_sym_name(mrb, path));
}

}  // namespace

void define_frame_natives(Natives& natives) {
  mrb_state* const mrb = natives.mrb();
  mrb_define_class_method(mrb, mrb_module_get(mrb, "Vprov"), "location", current_location, MRB_ARGS_NONE());
  natives.define<proc_location>("proc_location");
  natives.define<user_file_name>("user_file_name");
  natives.define<add_user_file>("add_user_file");
  natives.define<set_root>("set_root");
}

}  // namespace vprov::ruby
