# Each source folder is one target, made of every .cpp file in it.
function(vprov_folder target kind folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${target} ${kind} ${sources})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PUBLIC ${ARGN})
endfunction()

# A provider module. It lands in `providers/` beside libvprov, where the loader looks.
function(vprov_provider name)
  vprov_folder(provider_${name} MODULE ${CMAKE_CURRENT_SOURCE_DIR} vprov_sdk ${ARGN})
  set_target_properties(provider_${name} PROPERTIES
    OUTPUT_NAME ${name} PREFIX "" INSTALL_RPATH "$ORIGIN/.."
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/providers)
  target_link_options(provider_${name} PRIVATE LINKER:--no-undefined)
  install(TARGETS provider_${name} DESTINATION lib/vprov/providers COMPONENT ${name})
endfunction()
