weft_glob(host_sources *.cpp)
list(FILTER host_sources EXCLUDE REGEX "/wavelets/(plugin.cpp|cpu/|checks/)")
weft_glob(cpu_sources cpu/*.cpp)
weft_add_operations(wavelets plugin.cpp
  HOST_SOURCES ${host_sources} CPU_SOURCES ${cpu_sources} LIBRARIES weft_tool_headers)

# Only Highway's headers are used, so users need none of it.
find_path(Highway_INCLUDE_DIR hwy/highway.h REQUIRED)
target_include_directories(operations_wavelets_cpu SYSTEM PRIVATE ${Highway_INCLUDE_DIR})

# The same holds for KissFFT.
find_path(KissFFT_INCLUDE_DIR kissfft/kissfft.hh REQUIRED)
target_include_directories(operations_wavelets_host SYSTEM PRIVATE ${KissFFT_INCLUDE_DIR})
target_include_directories(operations_wavelets_cpu SYSTEM PRIVATE ${KissFFT_INCLUDE_DIR})

# These files of the host code loop over whole arrays. The rest is not worth the optimiser's time.
target_compile_options(operations_wavelets_host PRIVATE ${WEFT_LIGHT_OPTIMISATION})
if(NOT WEFT_SANITIZE)
  set_source_files_properties(arrays/convert.cpp arrays/signals.cpp
    PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release,>:-O3>)
  set_source_files_properties(denoise/samples/excluded_samples.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release,>:-O2>)
endif()
