weft_glob(host_sources *.cpp)
list(FILTER host_sources EXCLUDE REGEX "/poisson/(plugin.cpp|cpu/|checks/)")
weft_glob(cpu_sources cpu/*.cpp)
weft_add_operations(poisson plugin.cpp
  HOST_SOURCES ${host_sources} CPU_SOURCES ${cpu_sources} LIBRARIES weft_tool_headers)

# Kernels are inlined whole whatever the limits on inlining are, so these flags shrink only the code
# between kernels.
target_compile_options(operations_poisson_cpu PRIVATE
  "$<$<CXX_COMPILER_ID:GNU>:-fno-inline-functions;--param=max-inline-insns-single=15>")
