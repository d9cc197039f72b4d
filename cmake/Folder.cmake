# Each source folder is one target, made of every .cpp file in it.
function(vprov_folder target kind folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${target} ${kind} ${sources})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PUBLIC ${ARGN})
endfunction()

# Where a target that is installed looks for libvprov. The build gets the same search path, because CMake would
# pad another with empty entries, which stand for the working folder.
function(vprov_search_path target)
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH "${ARGN}" BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

# A provider module. It lands in `providers/` beside libvprov, where the loader looks.
function(vprov_provider name)
  vprov_folder(provider_${name} MODULE ${CMAKE_CURRENT_SOURCE_DIR} vprov_sdk ${ARGN})
  set_target_properties(provider_${name} PROPERTIES
    OUTPUT_NAME ${name} PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/providers)
  vprov_search_path(provider_${name} "$ORIGIN/..")
  target_link_options(provider_${name} PRIVATE LINKER:--no-undefined)
  install(TARGETS provider_${name} DESTINATION lib/vprov/providers COMPONENT ${name})
endfunction()
