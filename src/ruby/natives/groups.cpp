#include "ruby/natives/groups.h"

namespace vprov::ruby {

void define_all_natives(Natives& natives) {
  // The language.
  define_code_natives(natives);
  define_frame_natives(natives);
  define_time_limit_natives(natives);

  // The standard library.
}

}  // namespace vprov::ruby
