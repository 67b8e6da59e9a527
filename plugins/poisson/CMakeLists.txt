weft_glob(host_sources *.cpp)
list(FILTER host_sources EXCLUDE REGEX "/poisson/(plugin.cpp|checks/)")
weft_add_operations(poisson plugin.cpp HOST_SOURCES ${host_sources} LIBRARIES weft_tool_headers)

# At -O1 the search for transparent pixels and islands would slow a blend by a tenth.
if(NOT WEFT_SANITIZE)
  target_compile_options(operations_poisson_host PRIVATE $<$<CONFIG:Release,>:-O2>)
endif()

# Kernels are inlined whole whatever the limits on inlining are, so these flags shrink only the code
# between kernels.
target_compile_options(operations_poisson_cpu PRIVATE
  "$<$<CXX_COMPILER_ID:GNU>:-fno-inline-functions;--param=max-inline-insns-single=15;\
-Wno-unused-command-line-argument>") # The last is for clang-tidy, which reads GCC's flags.
