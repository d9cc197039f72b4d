vprov_helper(vprov-udp-outlet udp_outlet.cpp)
set_target_properties(vprov-udp-outlet PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_dependencies(vprov-udp-relay vprov-udp-outlet)
install(TARGETS vprov-udp-outlet DESTINATION lib/vprov COMPONENT vprov)
