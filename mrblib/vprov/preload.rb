# Runs at start-up. Everything else in this folder is loaded on first use.

autoload :Vagrant, "vagrant/vagrant"
Vprov.autoload :Loader, "vprov/loader"
Vprov.autoload :Reference, "vprov/reference"

%w[vagrant vagrant-libvirt].each { |name| Vprov::Features::ALIASES[name] = "vagrant/vagrant" }
%w[deep_merge downloader experimental platform retryable safe_exec ssh subprocess template_renderer
   which].each do |name|
  Vprov::Features::ALIASES["vagrant/util/#{name}"] = "vagrant/util"
end
Vprov.autoload :Pattern, "vprov/pattern"
Vprov.autoload :Runtime, "vprov/runtime"
Vprov.autoload :HostNames, "vprov/host_names"
