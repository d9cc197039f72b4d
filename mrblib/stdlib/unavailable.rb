# What `require` of net/http, open-uri and the like gives.
%i[Benchmark Fcntl I18n Net OpenURI PStore PTY REXML Readline StringScanner Syslog TSort Zlib].each do |name|
  Vprov::Missing.define(name) unless Object.const_defined?(name)
end
