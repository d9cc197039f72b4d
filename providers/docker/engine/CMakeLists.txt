pkg_check_modules(libarchive REQUIRED IMPORTED_TARGET libarchive)
vprov_provider(docker docker_config vprov_http OpenSSL::Crypto PkgConfig::libarchive ${CMAKE_DL_LIBS})
vprov_embed(provider_docker exec/shell_session.sh)
