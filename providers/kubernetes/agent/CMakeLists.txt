set(net_helper ${PROJECT_SOURCE_DIR}/providers/net_helper)
vprov_helper(kubernetes-agent main.cpp accounts.cpp files.cpp init.cpp network.cpp serve.cpp set_up.cpp wipe.cpp
  ${net_helper}/netlink.cpp)
target_include_directories(kubernetes-agent PRIVATE ${net_helper})
# A ConfigMap carries it, and holds 1 MiB.
target_compile_options(kubernetes-agent PRIVATE -Os -ffunction-sections)
set_target_properties(kubernetes-agent PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/providers)
add_dependencies(provider_kubernetes kubernetes-agent)
install(TARGETS kubernetes-agent DESTINATION lib/vprov/providers COMPONENT kubernetes)
