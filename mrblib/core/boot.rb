# The first file that runs. It makes mruby behave as CRuby 3.1 does.

%w[exceptions failure bridge features autoload].each { |name| Vprov::Native.run_embedded("core/#{name}") }

require "stdlib/preload"
require "vprov/preload"
