find_package(CURL REQUIRED)
vprov_provider(docker CURL::libcurl OpenSSL::Crypto)
vprov_embed(provider_docker relay.sh)
