find_package(pugixml REQUIRED)
pkg_check_modules(libarchive REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(libvirt REQUIRED IMPORTED_TARGET libvirt libvirt-qemu)

# From a Vagrantfile's settings to libvirt's XML, without libvirt.
vprov_folder(libvirt_config STATIC config libvirt_switch pugixml::pugixml PkgConfig::libarchive OpenSSL::Crypto)
target_include_directories(libvirt_config PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

add_subdirectory(engine)
add_subdirectory(helper)
add_subdirectory(switch)
