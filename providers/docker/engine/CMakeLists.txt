pkg_check_modules(libarchive REQUIRED IMPORTED_TARGET libarchive)
vprov_provider(docker docker_config vprov_http OpenSSL::Crypto PkgConfig::libarchive ${CMAKE_DL_LIBS})
vprov_embed(provider_docker exec/shell_session.sh)
vprov_embed(provider_docker api/ssh/find_socket.sh remote/owners.sh)

# The program behind a remote container's forwarded ports. It speaks to the engine as the module does.
add_executable(docker-forward ../forwarder/main.cpp api/endpoint.cpp api/engine.cpp api/http.cpp api/ssh/dialer.cpp
  api/ssh/ssh_link.cpp exec/exec.cpp exec/exec_stream.cpp)
target_include_directories(docker-forward PRIVATE $<TARGET_PROPERTY:provider_docker,INCLUDE_DIRECTORIES>)
target_link_libraries(docker-forward PRIVATE docker_config vprov_http)
set_target_properties(docker-forward PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/providers)
vprov_search_path(docker-forward "$ORIGIN/..")
add_dependencies(provider_docker docker-forward)
install(TARGETS docker-forward DESTINATION lib/vprov/providers COMPONENT docker)
