#pragma once

namespace vprov::ruby {

class Natives;

void define_all_natives(Natives& natives);

// The language.
void define_code_natives(Natives& natives);
void define_dispatch_natives(Natives& natives);
void define_frame_natives(Natives& natives);
void define_number_natives(Natives& natives);
void define_random_natives(Natives& natives);
void define_regexp_natives(Natives& natives);
void define_string_natives(Natives& natives);
void define_time_limit_natives(Natives& natives);

// The standard library.
void define_byte_natives(Natives& natives);
void define_calendar_natives(Natives& natives);
void define_child_natives(Natives& natives);
void define_descriptor_natives(Natives& natives);
void define_host_natives(Natives& natives);
void define_json_natives(Natives& natives);
void define_leftover_natives(Natives& natives);
void define_network_natives(Natives& natives);
void define_path_natives(Natives& natives);
void define_yaml_natives(Natives& natives);

}  // namespace vprov::ruby
