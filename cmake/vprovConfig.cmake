# find_package(vprov) gives vprov::sdk, against which a provider module is built. See docs/providers.md.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(fmt)
find_dependency(nlohmann_json)
include(${CMAKE_CURRENT_LIST_DIR}/vprovTargets.cmake)
