weft_glob(host_sources *.cpp ../environments/pong/*.cpp ../environments/cartpole/*.cpp)
list(FILTER host_sources EXCLUDE REGEX "/ppo/(plugin.cpp|cpu/|checks/)")
weft_glob(cpu_sources cpu/*.cpp)
weft_add_operations(ppo plugin.cpp
  HOST_SOURCES ${host_sources} CPU_SOURCES ${cpu_sources} LIBRARIES weft_tool_headers)

# Only their headers are used here. oneDNN is loaded when a network first runs.
find_path(Highway_INCLUDE_DIR hwy/highway.h REQUIRED)
find_path(oneDNN_INCLUDE_DIR oneapi/dnnl/dnnl.h REQUIRED)
find_library(oneDNN_LIBRARY dnnl REQUIRED)
target_include_directories(operations_ppo_cpu SYSTEM PRIVATE ${Highway_INCLUDE_DIR} ${oneDNN_INCLUDE_DIR})
set_source_files_properties(cpu/onednn.cpp PROPERTIES
  COMPILE_DEFINITIONS WEFT_ONEDNN_FILE="${oneDNN_LIBRARY}")
