# Runs at start-up. Everything else in this folder is loaded on first use.

autoload :Vagrant, "vagrant/vagrant"
Vprov.autoload :HostNames, "vprov/host_names"
Vprov.autoload :Loader, "vprov/loader"
Vprov.autoload :Pattern, "vprov/pattern"
Vprov.autoload :Reference, "vprov/reference"
Vprov.autoload :Runtime, "vprov/runtime"

%w[vagrant vagrant/version vagrant-libvirt].each { |name| Vprov::Features::ALIASES[name] = "vagrant/vagrant" }
Vprov::Features::ALIASES["vagrant/util/*"] = "vagrant/util"
