weft_glob(host_sources *.cpp)
list(FILTER host_sources EXCLUDE REGEX "/poisson/(plugin.cpp|checks/)")
weft_add_operations(poisson plugin.cpp HOST_SOURCES ${host_sources} LIBRARIES weft_tool_headers)
