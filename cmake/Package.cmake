# The headers and the CMake package for other people's providers.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/vprovConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(DIRECTORY src/base src/model src/provider DESTINATION include/vprov COMPONENT sdk FILES_MATCHING PATTERN *.h)
install(FILES src/ssh/ssh.h DESTINATION include/vprov/ssh COMPONENT sdk)
install(FILES src/guest/setup.h DESTINATION include/vprov/guest COMPONENT sdk)
install(EXPORT vprovTargets NAMESPACE vprov:: DESTINATION lib/cmake/vprov COMPONENT sdk)
install(FILES cmake/vprovConfig.cmake ${PROJECT_BINARY_DIR}/vprovConfigVersion.cmake
  DESTINATION lib/cmake/vprov COMPONENT sdk)
