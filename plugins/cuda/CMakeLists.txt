# Both backends are one source file. It is compiled by a command of our own and not as a CMake
# language: Debian's HIP cannot be enabled as one, and this way the compiler's report on registers
# goes to a file, which a test reads.
if(NOT CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90) # The oldest first. One without -real also gets PTX.
endif()
if(NOT CMAKE_HIP_ARCHITECTURES)
  set(CMAKE_HIP_ARCHITECTURES gfx90a gfx1030)
endif()

function(add_gpu_backend name architectures compiler)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  string(REPLACE ";" " " architectures "${architectures}")
  add_custom_command(OUTPUT ${object} BYPRODUCTS ${name}-report.txt
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with-report ${name}-report.txt
      ${compiler} ${ARGN} -std=c++20 -O3 "-DWEFT_GPU_ARCHITECTURES=\"${architectures}\""
      "-I$<JOIN:$<TARGET_PROPERTY:weft_sdk,INCLUDE_DIRECTORIES>,;-I>"
      -MD -MF ${object}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/backend.cu -o ${object}
    DEPENDS backend.cu DEPFILE ${object}.d
    COMMENT "Building the ${name} kernels for ${architectures}" COMMAND_EXPAND_LISTS VERBATIM)
  add_backend(${name} ${object})
  set_target_properties(backend_${name} PROPERTIES LINKER_LANGUAGE CXX)
  report_backend(${name} "will be built, for ${architectures}")
endfunction()

if(USE_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
if(NOT USE_CUDA)
  report_backend(cuda "not built: USE_CUDA is off")
elseif(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  report_backend(cuda "not built: no nvcc of CUDA 12 or later was found (set CUDAToolkit_ROOT)")
else()
  # No fused multiply-add, as on the CPU, so that both round alike.
  set(flags -ccbin ${CMAKE_CXX_COMPILER} --expt-relaxed-constexpr --fmad=false -Xptxas=-v
    -Xcompiler=-fPIC,-fvisibility=hidden,-ffp-contract=off "-DWEFT_GPU_BACKEND=\"cuda\""
    -Werror=cross-execution-space-call $<$<BOOL:${WEFT_WARNINGS_AS_ERRORS}>:-Werror=all-warnings>)
  set(names "")
  foreach(architecture ${CMAKE_CUDA_ARCHITECTURES})
    if(NOT architecture MATCHES "^([0-9]+)(-real|-virtual)?$")
      message(FATAL_ERROR "CMAKE_CUDA_ARCHITECTURES takes numbers such as 80 or 80-real")
    endif()
    if(NOT CMAKE_MATCH_2 STREQUAL "-virtual")
      list(APPEND names sm_${CMAKE_MATCH_1})
      list(APPEND flags -gencode=arch=compute_${CMAKE_MATCH_1},code=sm_${CMAKE_MATCH_1})
    endif()
    if(NOT CMAKE_MATCH_2 STREQUAL "-real")
      list(APPEND names compute_${CMAKE_MATCH_1})
      list(APPEND flags -gencode=arch=compute_${CMAKE_MATCH_1},code=compute_${CMAKE_MATCH_1})
    endif()
  endforeach()
  add_gpu_backend(cuda "${names}" ${CUDAToolkit_NVCC_EXECUTABLE} ${flags})
  target_link_libraries(backend_cuda PRIVATE CUDA::cudart_static)
endif()

if(USE_HIP)
  find_program(HIPCC hipcc PATHS /opt/rocm/bin REQUIRED)
  find_library(HIP_RUNTIME amdhip64 PATHS /opt/rocm/lib REQUIRED)
  list(TRANSFORM CMAKE_HIP_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE flags)
  # Where it also finds nvcc, hipcc would hand the work to that.
  add_gpu_backend(hip "${CMAKE_HIP_ARCHITECTURES}" env HIP_PLATFORM=amd ${HIPCC} ${flags} -x hip
    -fPIC -fvisibility=hidden -ffp-contract=off -Rpass-analysis=kernel-resource-usage
    -fno-caret-diagnostics -Wall $<$<BOOL:${WEFT_WARNINGS_AS_ERRORS}>:-Werror>)
  target_link_libraries(backend_hip PRIVATE ${HIP_RUNTIME})
else()
  report_backend(hip "not built: configure with -DUSE_HIP=ON")
endif()
