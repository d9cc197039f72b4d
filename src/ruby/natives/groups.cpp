#include "ruby/natives/groups.h"

namespace vprov::ruby {

void define_all_natives(Natives& natives) {
  // The language.
  define_code_natives(natives);
  define_dispatch_natives(natives);
  define_frame_natives(natives);
  define_number_natives(natives);
  define_random_natives(natives);
  define_regexp_natives(natives);
  define_string_natives(natives);
  define_time_limit_natives(natives);

  // The standard library.
  define_byte_natives(natives);
  define_calendar_natives(natives);
  define_child_natives(natives);
  define_descriptor_natives(natives);
  define_host_natives(natives);
  define_json_natives(natives);
  define_leftover_natives(natives);
  define_network_natives(natives);
  define_path_natives(natives);
  define_yaml_natives(natives);
}

}  // namespace vprov::ruby
