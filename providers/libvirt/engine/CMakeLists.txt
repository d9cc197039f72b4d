vprov_provider(libvirt libvirt_config PkgConfig::libvirt)
vprov_embed(provider_libvirt
  guest/await_cloud_init.sh guest/device_names.sh guest/order_disks.sh guest/root_disk.sh
  host/describe_host.sh remote/copy_volume.sh remote/hold_lock.sh remote/tether.sh)
