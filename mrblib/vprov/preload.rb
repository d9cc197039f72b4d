# Runs at start-up. Everything else in this folder is loaded on first use.

autoload :Vagrant, "vagrant/vagrant"
Vprov.autoload :Loader, "vprov/loader"
Vprov.autoload :Pattern, "vprov/pattern"
Vprov.autoload :Runtime, "vprov/runtime"
