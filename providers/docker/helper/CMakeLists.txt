vprov_helper(vprov-pack-attributes pack_attributes.cpp)

# Puts a helper beside the module, as the archive that the engine takes.
function(vprov_helper_archive name helper)
  set(archive ${PROJECT_BINARY_DIR}/lib/providers/${name}.tar)
  add_custom_command(OUTPUT ${archive} DEPENDS ${helper}
    COMMAND ${CMAKE_COMMAND} -E chdir $<TARGET_FILE_DIR:${helper}>
            ${CMAKE_COMMAND} -E tar cf ${archive} --format=gnutar ${helper})
  add_custom_target(${name} DEPENDS ${archive})
  add_dependencies(provider_docker ${name})
  install(FILES ${archive} DESTINATION lib/vprov/providers COMPONENT docker)
endfunction()

vprov_helper(vprov-connect connect.cpp)
vprov_helper_archive(docker-connect vprov-connect)
vprov_helper_archive(docker-udp-outlet vprov-udp-outlet)
vprov_helper_archive(docker-helper vprov-pack-attributes)
vprov_helper_archive(docker-net-helper vprov-net-helper)

# What a container with systemd gets in /usr/lib.
pkg_check_modules(fuse3 REQUIRED fuse3)
vprov_helper(share-folder share_folder.cpp)
target_include_directories(share-folder SYSTEM PRIVATE ${fuse3_INCLUDE_DIRS})
target_link_libraries(share-folder PRIVATE ${fuse3_STATIC_LDFLAGS})
set(archive ${PROJECT_BINARY_DIR}/lib/providers/docker-boot.tar)
set(boot_folder ${PROJECT_SOURCE_DIR}/src/sdk/container)
add_custom_command(OUTPUT ${archive} DEPENDS share-folder ${boot_folder}/boot.sh VERBATIM
  COMMAND tar --create --file ${archive} --owner 0 --group 0 --mode 755 --transform s,^,vprov/,
          --directory $<TARGET_FILE_DIR:share-folder> share-folder --directory ${boot_folder} boot.sh)
add_custom_target(docker-boot DEPENDS ${archive})
add_dependencies(provider_docker docker-boot)
install(FILES ${archive} DESTINATION lib/vprov/providers COMPONENT docker)
