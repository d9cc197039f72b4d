# What `require` of net/http, open-uri and the like gives.
%i[Net OpenURI REXML Zlib].each { |name| Vprov::Missing.define(name) }
