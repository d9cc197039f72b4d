vprov_provider(libvirt libvirt_config PkgConfig::libvirt)
vprov_embed(provider_libvirt forward.sh)
