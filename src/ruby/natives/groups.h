#pragma once

namespace vprov::ruby {

class Natives;

void define_all_natives(Natives& natives);

// The language.
void define_code_natives(Natives& natives);
void define_frame_natives(Natives& natives);
void define_time_limit_natives(Natives& natives);

// The standard library.

}  // namespace vprov::ruby
