weft_glob(host_sources *.cpp)
list(FILTER host_sources EXCLUDE REGEX "/ppo/(plugin.cpp|cpu/|checks/)")
weft_glob(cpu_sources cpu/*.cpp)
weft_add_operations(ppo plugin.cpp
  HOST_SOURCES ${host_sources} CPU_SOURCES ${cpu_sources} LIBRARIES weft_tool_headers)

# Host code mostly launches kernels. Only this file has loops that need to be vectorised.
target_compile_options(operations_ppo_host PRIVATE ${WEFT_LIGHT_OPTIMISATION})
set_source_files_properties(network/orthogonal.cpp PROPERTIES
  COMPILE_OPTIONS $<$<BOOL:${WEFT_LIGHT_OPTIMISATION}>:-O3>)

# Only their headers are used here. oneDNN is loaded when a network first runs.
find_path(Highway_INCLUDE_DIR hwy/highway.h REQUIRED)
find_path(oneDNN_INCLUDE_DIR oneapi/dnnl/dnnl.h REQUIRED)
find_library(oneDNN_LIBRARY dnnl REQUIRED)
target_include_directories(operations_ppo_cpu SYSTEM PRIVATE ${Highway_INCLUDE_DIR} ${oneDNN_INCLUDE_DIR})
set_source_files_properties(cpu/onednn.cpp PROPERTIES
  COMPILE_OPTIONS "${WEFT_LIGHT_OPTIMISATION}" COMPILE_DEFINITIONS WEFT_ONEDNN_FILE="${oneDNN_LIBRARY}")
