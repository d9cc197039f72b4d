# Compiles files into a target as they are. After vprov_embed(target guest/set_up.sh), its sources can
# include "embedded/guest/set_up.sh.h", which defines the std::string_view vprov::embedded::set_up_sh.
# The headers are written while configuring, so that linters find them without a build.
function(vprov_embed target)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file FILENAME name)
    string(MAKE_C_IDENTIFIER ${name} name)
    file(SIZE ${CMAKE_CURRENT_SOURCE_DIR}/${file} size)
    file(READ ${CMAKE_CURRENT_SOURCE_DIR}/${file} hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
    file(CONFIGURE OUTPUT ${generated}/embedded/${file}.h @ONLY CONTENT [[
#pragma once

#include <string_view>

namespace vprov::embedded {
inline constexpr std::string_view @name@{"@bytes@", @size@};
}
]])
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${generated})
endfunction()
