find_package(CURL REQUIRED)
vprov_provider(docker CURL::libcurl OpenSSL::Crypto)
