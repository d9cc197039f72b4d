add_library(libvirt_switch STATIC lock.cpp plug.cpp router_filter.cpp switch.cpp)
target_include_directories(libvirt_switch PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(libvirt_switch PUBLIC vprov_sdk)

# The provider starts it, and finds it beside libvprov.
add_executable(vprov-switch main.cpp)
target_link_libraries(vprov-switch PRIVATE libvirt_switch)
set_target_properties(vprov-switch PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
vprov_search_path(vprov-switch "$ORIGIN")
add_dependencies(provider_libvirt vprov-switch)
install(TARGETS vprov-switch DESTINATION lib/vprov COMPONENT libvirt)
