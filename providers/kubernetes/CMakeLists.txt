pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
find_library(WSLAY_LIBRARY wslay REQUIRED)

# From a Vagrantfile's settings and a kubeconfig to the objects of the API, without a cluster.
vprov_folder(kubernetes_config STATIC config vprov_sdk PkgConfig::yaml)
target_include_directories(kubernetes_config PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
vprov_folder(kubernetes_api STATIC api kubernetes_config vprov_http ${WSLAY_LIBRARY})

add_subdirectory(engine)
add_subdirectory(agent)

add_executable(kubernetes-forward forwarder/main.cpp)
target_link_libraries(kubernetes-forward PRIVATE kubernetes_api)
set_target_properties(kubernetes-forward PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/providers)
vprov_search_path(kubernetes-forward "$ORIGIN/..")
add_dependencies(provider_kubernetes kubernetes-forward)
install(TARGETS kubernetes-forward DESTINATION lib/vprov/providers COMPONENT kubernetes)
