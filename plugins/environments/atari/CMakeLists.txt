weft_glob(host_sources *.cpp)
list(FILTER host_sources EXCLUDE REGEX "/atari/(plugin.cpp|cpu/|checks/)")
weft_glob(cpu_sources cpu/*.cpp)
weft_add_operations(atari plugin.cpp
  HOST_SOURCES ${host_sources} CPU_SOURCES ${cpu_sources} LIBRARIES weft_tool_headers)

find_path(Highway_INCLUDE_DIR hwy/highway.h REQUIRED) # Only its headers are used.
target_include_directories(operations_atari_cpu SYSTEM PRIVATE ${Highway_INCLUDE_DIR})

# Of the host code, only the interpreter is hot. The vectoriser would pack its registers into vectors.
target_compile_options(operations_atari_host PRIVATE ${WEFT_LIGHT_OPTIMISATION})
set_source_files_properties(console/interpreter.cpp PROPERTIES COMPILE_OPTIONS
  "$<$<BOOL:${WEFT_LIGHT_OPTIMISATION}>:-O2;-fno-tree-vectorize>;$<$<BOOL:${WEFT_SANITIZE}>:-O1>")
