cmake_minimum_required(VERSION 3.25)
project(unshare_provider LANGUAGES CXX)

find_package(vprov 0.4 REQUIRED)
add_library(unshare MODULE unshare.cpp)
target_link_libraries(unshare PRIVATE vprov::sdk)
set_target_properties(unshare PROPERTIES PREFIX "")
