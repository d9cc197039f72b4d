# What `require` of net/http, open-uri and the like gives.
%i[Benchmark Net OpenURI PTY REXML Readline StringScanner Zlib].each { |name| Vprov::Missing.define(name) }
