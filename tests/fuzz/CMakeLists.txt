# With VPROV_FUZZ, a libFuzzer program for each `fuzz_NAME` in this folder. See scripts/fuzz.
set(src ${PROJECT_SOURCE_DIR}/src)
set(providers ${PROJECT_SOURCE_DIR}/providers)

# vprov_fuzz(GROUP SOURCE...): the targets in GROUP.cpp, and the sources outside libvprov that they try.
function(vprov_fuzz group)
  add_library(fuzzed_${group} OBJECT ${group}.cpp ${ARGN})
  target_include_directories(fuzzed_${group} PRIVATE ${providers})
  target_link_libraries(fuzzed_${group} PUBLIC vprov_sdk)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${group}.cpp)
  file(READ ${group}.cpp text)
  string(REGEX MATCHALL "fuzz_[a-z0-9_]+" targets "${text}")
  foreach(target IN LISTS targets)
    add_executable(${target})
    target_link_libraries(${target} PRIVATE fuzzed_${group})
    target_link_options(${target} PRIVATE -fsanitize=fuzzer LINKER:--defsym=LLVMFuzzerTestOneInput=${target})
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  endforeach()
endfunction()

vprov_fuzz(base)
vprov_fuzz(box)
target_link_libraries(fuzzed_box PUBLIC vprov_box)
vprov_fuzz(docker ${providers}/docker/config/create_args.cpp ${providers}/docker/engine/exec/exec_stream.cpp
  ${providers}/docker/config/flag_values.cpp ${providers}/docker/config/names.cpp ${providers}/docker/config/port_spec.cpp
  ${providers}/docker/config/env_file.cpp ${providers}/docker/config/etc_edits.cpp
  ${providers}/docker/config/volume_spec.cpp)
target_include_directories(fuzzed_docker PRIVATE ${providers}/docker)
vprov_fuzz(guest ${src}/script/result_reader.cpp ${src}/steps/expansions.cpp ${src}/ui/style.cpp)
vprov_fuzz(handover ${src}/ops/handover/manifest.cpp ${src}/state/history.cpp)
vprov_fuzz(http)
target_link_libraries(fuzzed_http PUBLIC vprov_http)
vprov_fuzz(kubernetes)
target_link_libraries(fuzzed_kubernetes PUBLIC kubernetes_config)
vprov_fuzz(libvirt ${providers}/libvirt/engine/printable_tail.cpp)
target_link_libraries(fuzzed_libvirt PUBLIC libvirt_config)
vprov_fuzz(ruby)
target_link_libraries(fuzzed_ruby PUBLIC vprov_syntax)
vprov_fuzz(shell ${src}/script/guest_path.cpp ${src}/script/shebang.cpp ${src}/vagrantfile/config_secrets.cpp
  ${src}/vagrantfile/script_passwords.cpp)
