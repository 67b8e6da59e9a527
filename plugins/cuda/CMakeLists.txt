# Both backends are one source file. It is compiled by a command of our own and not as a CMake
# language: Debian's HIP cannot be enabled as one, and this way the compiler's report on registers
# goes to a file, which a test reads.
set(usual_cuda_architectures 75-real 80-real 90) # One without -real also gets PTX.
if(NOT CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES ${usual_cuda_architectures})
endif()
if(NOT CMAKE_HIP_ARCHITECTURES)
  set(CMAKE_HIP_ARCHITECTURES gfx90a gfx1030)
endif()

set(probe -c ${CMAKE_CURRENT_SOURCE_DIR}/probe.cu -o ${CMAKE_CURRENT_BINARY_DIR}/probe.o)

# add_gpu_backend(NAME ABSENT BROKEN ARCHITECTURES RUNTIME COMPILER FLAG...)
function(add_gpu_backend name absent broken architectures runtime)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/backend_${name}.o)
  string(REPLACE ";" " " architectures "${architectures}")
  set(remark ", for ${architectures}")
  add_optional_backend(${name} "${absent}" "${broken}" ${object})
  if(NOT TARGET backend_${name})
    return()
  endif()
  add_custom_command(OUTPUT ${object} BYPRODUCTS ${name}-report.txt
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with-report ${name}-report.txt
      ${ARGN} -O3 "-DWEFT_GPU_ARCHITECTURES=\"${architectures}\""
      "-I$<JOIN:$<TARGET_PROPERTY:weft_sdk,INCLUDE_DIRECTORIES>,;-I>"
      -MD -MF ${object}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/backend.cu -o ${object}
    DEPENDS backend.cu DEPFILE ${object}.d
    COMMENT "Building the ${name} kernels for ${architectures}" COMMAND_EXPAND_LISTS VERBATIM)
  set_target_properties(backend_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(backend_${name} PRIVATE ${runtime})
endfunction()

# Turns CMake's words `native`, `all` and `all-major` into numbers.
function(expand_cuda_architectures variable)
  set(word "${${variable}}")
  if(word STREQUAL "native")
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
      OUTPUT_VARIABLE output ERROR_QUIET)
    string(REGEX MATCHALL "(^|\n)[0-9]+\\.[0-9]" numbers "${output}")
    string(REGEX REPLACE "[.\n]" "" numbers "${numbers}")
    if(NOT numbers)
      message(STATUS "Backend cuda: `native` finds no GPU here, so the usual architectures are taken")
      set(numbers ${usual_cuda_architectures})
    endif()
  elseif(word MATCHES "^all(-major)?$")
    execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-code
      OUTPUT_VARIABLE output ERROR_QUIET)
    string(REGEX MATCHALL "[0-9]+" numbers "${output}")
    list(FILTER numbers EXCLUDE REGEX "^([3-6].|7[0-4])$") # Weft starts at 7.5.
    if(word STREQUAL "all-major")
      list(FILTER numbers INCLUDE REGEX "^75$|0$")
    endif()
  else()
    return()
  endif()
  set(${variable} ${numbers} PARENT_SCOPE)
endfunction()

# Sets `codes` to names such as sm_80 and compute_75, and `source` to the PTX version that they are all
# made from, or sets `broken`. No kernel uses a feature of a newer GPU, so the C++ is compiled only once,
# for the oldest architecture.
function(choose_cuda_codes)
  set(architectures ${CMAKE_CUDA_ARCHITECTURES})
  expand_cuda_architectures(architectures)
  list(SORT architectures COMPARE NATURAL)
  string(REGEX MATCH "^[0-9]+" oldest "${architectures}")
  set(codes "")
  foreach(architecture ${architectures})
    if(NOT architecture MATCHES "^([0-9]+)[af]?(-real|-virtual)?$")
      set(broken "CMAKE_CUDA_ARCHITECTURES has '${architecture}', and not a number such as 80 or 80-real"
        PARENT_SCOPE)
      return()
    endif()
    if(NOT CMAKE_MATCH_2 STREQUAL "-virtual")
      list(APPEND codes sm_${CMAKE_MATCH_1})
    endif()
    if(NOT CMAKE_MATCH_2 STREQUAL "-real")
      list(APPEND codes compute_${oldest})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES codes)
  set(codes ${codes} PARENT_SCOPE)
  set(source compute_${oldest} PARENT_SCOPE)
endfunction()

# Each nvcc takes only some versions of GCC. Adds the first host compiler that works to the command
# `nvcc`, or sets `broken`. The candidate `own` lets nvcc choose, which a distribution's nvcc does well.
function(choose_cuda_host_compiler)
  set(candidates ${CMAKE_CUDA_HOST_COMPILER} $ENV{CUDAHOSTCXX})
  if(NOT candidates)
    set(candidates ${CMAKE_CXX_COMPILER} own g++-15 g++-14 g++-13 g++-12 g++-11)
  endif()
  set(first_failure "")
  foreach(candidate ${candidates})
    set(command ${nvcc} -ccbin ${candidate})
    if(candidate STREQUAL "own")
      set(command ${nvcc})
    endif()
    weft_probe(failure ${command} ${probe})
    if(NOT failure)
      set(nvcc ${command} PARENT_SCOPE)
      return()
    elseif(NOT first_failure)
      set(first_failure "${failure}")
    endif()
  endforeach()
  if(first_failure MATCHES "GNU|host compiler")
    string(APPEND first_failure " (install a g++ that it takes, or set CMAKE_CUDA_HOST_COMPILER)")
  endif()
  set(broken "nvcc fails: ${first_failure}" PARENT_SCOPE)
endfunction()

set(absent "")
set(broken "")
if(USE_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
if(NOT USE_CUDA)
  set(absent "USE_CUDA is off")
elseif(NOT TARGET CUDA::cudart_static OR NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  set(absent "no nvcc of CUDA 12 or later was found (set CUDAToolkit_ROOT)")
else()
  choose_cuda_codes()
  list(TRANSFORM codes PREPEND --gpu-code= OUTPUT_VARIABLE flags)
  set(nvcc ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 --gpu-architecture=${source} ${flags})
  if(NOT broken)
    choose_cuda_host_compiler()
  endif()
  if(NOT broken)
    # Where a machine has two toolkits, the header that is found may be the other one's.
    weft_probe(failure ${nvcc} -DWEFT_CUBLAS ${probe})
    if(failure)
      message(STATUS "Backend cuda: cuBLAS is left out: ${failure}")
    else()
      list(APPEND nvcc -DWEFT_CUBLAS)
    endif()
  endif()
endif()
# No fused multiply-add, as on the CPU, so that both round alike. Warning 811 is nvcc 12.0's mistaken
# demand that a const object with default member initialisers have an initialiser.
add_gpu_backend(cuda "${absent}" "${broken}" "${codes}" CUDA::cudart_static
  ${nvcc} --expt-relaxed-constexpr --fmad=false -Xptxas=-v --diag-suppress=811
  -Xcompiler=-fPIC,-fvisibility=hidden,-ffp-contract=off "-DWEFT_GPU_BACKEND=\"cuda\""
  -Werror=cross-execution-space-call $<$<BOOL:${WEFT_WARNINGS_AS_ERRORS}>:-Werror=all-warnings>)

set(absent "")
set(broken "")
if(USE_HIP)
  find_program(HIPCC hipcc PATHS /opt/rocm/bin)
  find_library(HIP_RUNTIME amdhip64 PATHS /opt/rocm/lib)
endif()
if(NOT USE_HIP)
  set(absent "USE_HIP is off")
elseif(NOT HIPCC OR NOT HIP_RUNTIME)
  set(absent "no hipcc was found (`./run hip` installs it)")
else()
  list(TRANSFORM CMAKE_HIP_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE flags)
  # Where it also finds nvcc, hipcc would hand the work to that.
  set(hipcc env HIP_PLATFORM=amd ${HIPCC} -std=c++20 ${flags} -x hip)
  weft_probe(broken ${hipcc} ${probe})
  if(broken)
    string(PREPEND broken "hipcc fails: ")
  endif()
endif()
add_gpu_backend(hip "${absent}" "${broken}" "${CMAKE_HIP_ARCHITECTURES}" "${HIP_RUNTIME}"
  ${hipcc} -fPIC -fvisibility=hidden -ffp-contract=off -Rpass-analysis=kernel-resource-usage
  -fno-caret-diagnostics -Wall $<$<BOOL:${WEFT_WARNINGS_AS_ERRORS}>:-Werror>)
