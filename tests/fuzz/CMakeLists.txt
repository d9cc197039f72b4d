# With VPROV_FUZZ, a libFuzzer program for each `fuzz_NAME` in this folder. See scripts/fuzz.
set(src ${PROJECT_SOURCE_DIR}/src)
set(providers ${PROJECT_SOURCE_DIR}/providers)
add_compile_options(-gline-tables-only -D_GLIBCXX_ASSERTIONS
  -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)
include_directories(${src} ${providers} ${providers}/libvirt)
link_libraries(fmt::fmt nlohmann_json::nlohmann_json)

file(GLOB base_sources CONFIGURE_DEPENDS ${src}/base/*.cpp)
add_library(fuzzed_common STATIC ${base_sources})
target_link_libraries(fuzzed_common PUBLIC spdlog::spdlog OpenSSL::Crypto)

# vprov_fuzz(GROUP SOURCE...): the targets in GROUP.cpp, and the sources that they try.
function(vprov_fuzz group)
  add_library(fuzzed_${group} OBJECT ${group}.cpp ${ARGN})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${group}.cpp)
  file(READ ${group}.cpp text)
  string(REGEX MATCHALL "fuzz_[a-z0-9_]+" targets "${text}")
  foreach(target IN LISTS targets)
    add_executable(${target})
    target_link_libraries(${target} PRIVATE fuzzed_${group} fuzzed_common)
    target_link_options(${target} PRIVATE LINKER:--defsym=LLVMFuzzerTestOneInput=${target})
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  endforeach()
endfunction()

vprov_fuzz(base)
vprov_fuzz(box ${src}/box/disk.cpp ${src}/box/document.cpp ${src}/box/version.cpp)
vprov_fuzz(docker ${providers}/docker/create_args.cpp ${providers}/docker/exec_stream.cpp
  ${providers}/docker/flag_values.cpp ${providers}/docker/names.cpp ${providers}/docker/port_spec.cpp
  ${providers}/docker/volume_spec.cpp)
vprov_fuzz(guest ${src}/plan/json_output.cpp ${src}/run/masker.cpp ${src}/run/result_reader.cpp
  ${src}/ssh/marks.cpp ${src}/ui/style.cpp)
vprov_fuzz(libvirt ${providers}/libvirt/config/reader.cpp ${src}/model/settings.cpp)
vprov_fuzz(shell ${src}/run/guest_path.cpp ${src}/run/shebang.cpp)

include(${PROJECT_SOURCE_DIR}/cmake/Mruby.cmake)
file(GLOB syntax_sources CONFIGURE_DEPENDS ${src}/ruby/syntax/*.cpp)
vprov_fuzz(ruby ${syntax_sources})
target_link_libraries(fuzzed_ruby PUBLIC mruby)
