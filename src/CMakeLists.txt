# What providers build on. The program and its modules share one copy.
set(public_libraries fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
vprov_folder(vprov_base OBJECT base ${public_libraries} spdlog::spdlog OpenSSL::Crypto)
vprov_folder(vprov_model OBJECT model ${public_libraries})
find_package(LibArchive REQUIRED)
vprov_folder(vprov_sdk_objects OBJECT sdk ${public_libraries} ${CMAKE_DL_LIBS} LibArchive::LibArchive)
vprov_embed(vprov_sdk_objects
  sdk/container/await_systemd.sh sdk/container/boot.sh sdk/container/install_server.sh
  sdk/guest/run_helper.sh sdk/ssh/sudo_with_variables.sh
  sdk/guest/hand_over.sh sdk/guest/hibernation.sh
  sdk/folders/copy/guest_folder.sh sdk/folders/copy/names.sh sdk/folders/copy/pack.sh
  sdk/guest/hosts.sh sdk/guest/login_shell.sh sdk/guest/restore_path.sh sdk/ssh/in_terminal.sh
  sdk/guest/forget_identity.sh sdk/guest/renew_identity.sh
  sdk/guest/common.sh sdk/guest/hostname.sh sdk/guest/mounts.sh sdk/guest/network.sh sdk/guest/network_styles.sh
  sdk/ssh/authorize.sh sdk/ssh/forward.sh sdk/ssh/marked.sh sdk/ssh/rsync_prepare.sh sdk/ssh/insecure_keys/public_keys
  sdk/ssh/insecure_keys/vagrant.key.ed25519 sdk/ssh/insecure_keys/vagrant.key.rsa)

add_library(vprov_sdk SHARED)
target_include_directories(vprov_sdk PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:include/vprov>)
target_compile_features(vprov_sdk INTERFACE cxx_std_20)
target_link_libraries(vprov_sdk PUBLIC ${public_libraries})
target_link_libraries(vprov_sdk PRIVATE vprov_base vprov_model vprov_sdk_objects)
set_target_properties(vprov_sdk PROPERTIES
  OUTPUT_NAME vprov EXPORT_NAME sdk LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS vprov_sdk EXPORT vprovTargets DESTINATION lib/vprov COMPONENT vprov)

# The SDK starts it, and finds it beside the library.
add_executable(vprov-udp-relay udp_relay/main.cpp udp_relay/tunnel.cpp)
target_link_libraries(vprov-udp-relay PRIVATE vprov_sdk)
set_target_properties(vprov-udp-relay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
vprov_search_path(vprov-udp-relay "$ORIGIN")
install(TARGETS vprov-udp-relay DESTINATION lib/vprov COMPONENT vprov)
add_subdirectory(udp_relay/outlet)

# The Ruby interpreter.
include(${PROJECT_SOURCE_DIR}/cmake/Mruby.cmake)
pkg_check_modules(oniguruma REQUIRED IMPORTED_TARGET oniguruma)
vprov_folder(vprov_syntax STATIC ruby/compat/syntax mruby fmt::fmt)
vprov_mrblib(vprov_mrblib vprov_syntax)
file(GLOB ruby_sources CONFIGURE_DEPENDS ruby/*.cpp ruby/compat/*.cpp ruby/stdlib/*.cpp)
add_library(vprov_ruby STATIC ${ruby_sources})
target_link_libraries(vprov_ruby PUBLIC vprov_sdk PRIVATE vprov_syntax)
# Functions of mruby that ruby/compat replaces.
foreach(function word_boxing_float_value word_boxing_value_float str_plus str_concat str_cat_str
                 vm_const_get iv_set)
  target_link_options(vprov_ruby INTERFACE LINKER:--wrap=mrb_${function})
endforeach()
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
target_link_libraries(vprov_ruby PRIVATE vprov_mrblib mruby PkgConfig::oniguruma PkgConfig::yaml OpenSSL::Crypto)
vprov_folder(vprov_vagrantfile STATIC vagrantfile vprov_ruby)

# Boxes.
find_package(CURL REQUIRED)
find_package(pugixml REQUIRED)
vprov_folder(vprov_box STATIC box vprov_sdk)
vprov_embed(vprov_box box/names/table.json)
target_link_libraries(vprov_box PRIVATE CURL::libcurl LibArchive::LibArchive OpenSSL::Crypto pugixml::pugixml)

# The program.
vprov_folder(vprov_state STATIC state vprov_sdk)
vprov_folder(vprov_plan STATIC plan vprov_state)
vprov_folder(vprov_machines STATIC machines vprov_state)
vprov_embed(vprov_machines machines/peer_keys.sh)
vprov_folder(vprov_script STATIC script vprov_sdk)
vprov_embed(vprov_script script/run_script.sh script/upload.sh script/work_folder.sh)
target_link_libraries(vprov_script PRIVATE LibArchive::LibArchive)
vprov_folder(vprov_steps STATIC steps vprov_plan vprov_machines vprov_script)
vprov_embed(vprov_steps steps/types/failed_units.sh)
vprov_folder(vprov_cache STATIC cache vprov_steps vprov_box)
vprov_embed(vprov_cache cache/build/folder_copies.sh)
vprov_folder(vprov_run STATIC run vprov_cache)
vprov_folder(vprov_ops STATIC ops vprov_run vprov_box vprov_vagrantfile)
vprov_folder(vprov_ui STATIC ui vprov_plan)
target_link_libraries(vprov_ui PRIVATE pugixml::pugixml)
find_package(CLI11 REQUIRED)
vprov_folder(vprov_cli STATIC cli vprov_ops vprov_ui CLI11::CLI11)
vprov_embed(vprov_cli cli/commands/init_stages.txt cli/commands/manual.roff)
target_compile_definitions(vprov_cli PRIVATE VPROV_VERSION="${PROJECT_VERSION}")

add_executable(vprov main.cpp)
target_link_libraries(vprov PRIVATE vprov_cli)
add_dependencies(vprov vprov-udp-relay)
set_target_properties(vprov PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
vprov_search_path(vprov "$ORIGIN/lib" "$ORIGIN/../lib/vprov") # Built, and installed.
install(TARGETS vprov DESTINATION bin COMPONENT vprov)
