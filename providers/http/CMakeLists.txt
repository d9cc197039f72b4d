find_package(CURL REQUIRED)
find_package(Boost REQUIRED CONFIG)

# The client through which the Docker and Kubernetes modules reach their APIs.
vprov_folder(vprov_http STATIC ${CMAKE_CURRENT_SOURCE_DIR} vprov_sdk CURL::libcurl Boost::headers)
target_include_directories(vprov_http PUBLIC ${PROJECT_SOURCE_DIR}/providers)
