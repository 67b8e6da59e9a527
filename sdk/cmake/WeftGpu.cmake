# The families cuda and hip: finds their compilers, and builds a plugin with each.
#
# GPU code is compiled by a command of our own and not as a CMake language. Debian's HIP cannot be
# enabled as one, and this way the compiler's report on registers goes to a file, TARGET-report.txt.
# CMAKE_{CUDA,HIP}_ARCHITECTURES, CMAKE_{CUDA,HIP}_COMPILER_LAUNCHER and CMAKE_CUDA_HOST_COMPILER
# mean what they mean to CMake.

# An installed Weft has this file. It sets WEFT_FAMILY_DEFAULT_ARCHITECTURES to those of its own build.
include(${CMAKE_CURRENT_LIST_DIR}/WeftArchitectures.cmake OPTIONAL)

# weft_gpu_families(VARIABLE) lists those of cuda and hip that can be built. For one that cannot, the
# global property WEFT_FAMILY_ABSENT says what was not found or not asked for, or WEFT_FAMILY_BROKEN
# says why a compiler that was found does not work. FAMILY stands for the family's name.
function(weft_gpu_families variable)
  set(found "")
  foreach(family cuda hip)
    get_property(is_known GLOBAL PROPERTY WEFT_${family}_COMMAND SET)
    if(NOT is_known)
      _weft_find_family(${family})
    endif()
    get_property(command GLOBAL PROPERTY WEFT_${family}_COMMAND)
    if(command)
      list(APPEND found ${family})
    endif()
  endforeach()
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

function(weft_add_cuda_module target)
  _weft_add_gpu_module(cuda ${target} ${ARGN})
endfunction()

function(weft_add_hip_module target)
  _weft_add_gpu_module(hip ${target} ${ARGN})
endfunction()

function(_weft_add_gpu_module family target)
  foreach(key COMMAND RUNTIME ARCHITECTURES)
    get_property(${key} GLOBAL PROPERTY WEFT_${family}_${key})
  endforeach()
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${target})
  set(includes "")
  foreach(source ${ARGN})
    # A relative path makes the unit the same in every clone, so that a compiler cache knows it.
    file(REAL_PATH ${source} source)
    file(REAL_PATH ${CMAKE_CURRENT_BINARY_DIR} unit_folder)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${unit_folder})
    string(APPEND includes "#include \"${source}\"\n")
  endforeach()
  file(CONFIGURE OUTPUT ${stem}.cu CONTENT "@includes@" @ONLY)

  set(folders "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  add_custom_command(OUTPUT ${stem}.o BYPRODUCTS ${stem}-report.txt
    COMMAND sh ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/with-report ${stem}-report.txt
      ${COMMAND} "-I$<JOIN:${folders},;-I>" "-D$<JOIN:${definitions},;-D>"
      -MD -MF ${stem}.d -c ${stem}.cu -o ${stem}.o
    DEPENDS ${stem}.cu DEPFILE ${stem}.d
    COMMENT "Building ${target} for ${ARCHITECTURES}" COMMAND_EXPAND_LISTS VERBATIM)
  weft_add_module(${target} ${stem}.o)
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  target_compile_definitions(${target} PRIVATE
    WEFT_FAMILY="${family}" WEFT_GPU_FAMILY WEFT_GPU_ARCHITECTURES="${ARCHITECTURES}")
  target_link_libraries(${target} PRIVATE ${RUNTIME})
endfunction()

# weft_write_gpu_architectures(FILE) writes the WeftArchitectures.cmake that describes this build.
function(weft_write_gpu_architectures file)
  set(content "# The GPU architectures that this Weft was built for.\n")
  weft_gpu_families(families)
  foreach(family ${families})
    get_property(chosen GLOBAL PROPERTY WEFT_${family}_CHOSEN)
    string(APPEND content "set(WEFT_${family}_DEFAULT_ARCHITECTURES \"${chosen}\")\n")
  endforeach()
  file(CONFIGURE OUTPUT ${file} CONTENT "@content@" @ONLY)
endfunction()

# Sets the global properties WEFT_FAMILY_*. COMMAND is the compiler with its flags, and RUNTIME the
# libraries to link. CHOSEN lists the architectures as CMake names them, and ARCHITECTURES as the
# compiler does.
function(_weft_find_family family)
  foreach(result absent broken command runtime architectures chosen)
    set(${result} "")
  endforeach()
  set(probe -MD -MF ${CMAKE_BINARY_DIR}/CMakeFiles/probe.d
    -c ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/probe.cu -o ${CMAKE_BINARY_DIR}/CMakeFiles/probe.o)
  string(TOUPPER CMAKE_${family}_COMPILER_LAUNCHER launcher_option)
  set(launcher $ENV{${launcher_option}})
  if(DEFINED ${launcher_option})
    set(launcher ${${launcher_option}})
  endif()
  string(TOUPPER USE_${family} switch)
  if(DEFINED ${switch} AND NOT ${switch})
    set(absent "${switch} is off")
  elseif(WEFT_FAILED_TARGETS MATCHES "_${family}(;|$)")
    set(broken "it fails to compile or link")
  else()
    cmake_language(CALL _weft_find_${family})
  endif()
  if(absent OR broken)
    set(command "")
    message(STATUS "Family ${family}: not built: ${absent}${broken}")
  endif()
  string(REPLACE ";" " " architectures "${architectures}")
  foreach(result absent broken command runtime architectures chosen)
    string(TOUPPER ${result} key)
    set_property(GLOBAL PROPERTY WEFT_${family}_${key} "${${result}}")
  endforeach()
endfunction()

# _weft_choose_architectures(FAMILY ARCHITECTURE...) sets `defaults` to the installed Weft's
# architectures, or else to the given ones. It sets `chosen` to the user's, or else to the defaults.
macro(_weft_choose_architectures family)
  set(defaults ${WEFT_${family}_DEFAULT_ARCHITECTURES})
  if(NOT defaults)
    set(defaults ${ARGN})
  endif()
  string(TOUPPER CMAKE_${family}_ARCHITECTURES option)
  set(chosen ${${option}})
  if(NOT chosen)
    set(chosen ${defaults})
  endif()
endmacro()

macro(_weft_find_cuda)
  _weft_choose_architectures(cuda 75-real 80-real 90) # One without -real also gets PTX.
  find_package(CUDAToolkit 12 QUIET)
  if(NOT TARGET CUDA::cudart_static OR NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
    set(absent "no nvcc of CUDA 12 or later was found (set CUDAToolkit_ROOT)")
  else()
    _weft_expand_cuda_architectures(chosen)
    _weft_choose_cuda_codes(${chosen})
    set(architectures ${codes})
    list(TRANSFORM codes PREPEND --gpu-code= OUTPUT_VARIABLE flags)
    set(nvcc ${launcher} ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 --gpu-architecture=${source} ${flags})
    if(NOT broken)
      _weft_choose_cuda_host_compiler()
    endif()
  endif()
  if(NOT absent AND NOT broken)
    # No fused multiply-add, as on the CPU, so that both round alike. Warning 811 is nvcc 12.0's mistaken
    # demand that a const object with default member initialisers have an initialiser.
    # -O1 is for the host's code, which only launches kernels. The kernels are always fully optimised.
    set(command ${nvcc} -O1 --expt-relaxed-constexpr --fmad=false -Xptxas=-v --diag-suppress=811 -Xfatbin=-compress-all
      -Xcompiler=-fPIC,-fvisibility=hidden,-ffp-contract=off -Werror=cross-execution-space-call
      $<$<BOOL:${WEFT_WARNINGS_AS_ERRORS}>:-Werror=all-warnings>)
    # By its path, since the imported target is visible only in this folder.
    get_target_property(runtime CUDA::cudart_static IMPORTED_LOCATION)
    list(APPEND runtime pthread rt ${CMAKE_DL_LIBS})
  endif()
endmacro()

macro(_weft_find_hip)
  _weft_choose_architectures(hip gfx90a gfx1030)
  set(architectures ${chosen})
  find_program(HIPCC hipcc PATHS /opt/rocm/bin)
  find_library(HIP_RUNTIME amdhip64 PATHS /opt/rocm/lib)
  find_path(ROCPRIM_INCLUDE_DIR rocprim/rocprim.hpp PATHS /opt/rocm/include)
  if(NOT HIPCC OR NOT HIP_RUNTIME)
    set(absent "no hipcc was found (`./run hip` installs it)")
  elseif(NOT ROCPRIM_INCLUDE_DIR AND NOT WEFT_hip_DEFAULT_ARCHITECTURES) # Only Weft's backend needs it.
    set(absent "no rocPRIM was found (`./run hip` installs it)")
  else()
    list(TRANSFORM architectures PREPEND --offload-arch= OUTPUT_VARIABLE flags)
    # Where it also finds nvcc, hipcc would hand the work to that.
    set(hipcc env HIP_PLATFORM=amd ${launcher} ${HIPCC} -std=c++20 ${flags} -x hip)
    _weft_probe(broken ${hipcc} ${probe})
    if(broken)
      string(PREPEND broken "hipcc fails: ")
    endif()
    set(command ${hipcc} -O3 -fPIC -fvisibility=hidden -ffp-contract=off
      -Rpass-analysis=kernel-resource-usage -fno-caret-diagnostics -Wall
      $<$<BOOL:${WEFT_WARNINGS_AS_ERRORS}>:-Werror>)
    set(runtime ${HIP_RUNTIME})
  endif()
endmacro()

# Turns CMake's words `native`, `all` and `all-major` into numbers.
function(_weft_expand_cuda_architectures variable)
  set(word "${${variable}}")
  if(word STREQUAL "native")
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
      OUTPUT_VARIABLE output ERROR_QUIET)
    string(REGEX MATCHALL "(^|\n)[0-9]+\\.[0-9]" numbers "${output}")
    string(REGEX REPLACE "[.\n]" "" numbers "${numbers}")
    if(NOT numbers)
      message(STATUS "Family cuda: `native` finds no GPU here, so the default architectures are taken")
      set(numbers ${defaults})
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
function(_weft_choose_cuda_codes)
  set(architectures ${ARGN})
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
# `nvcc`, and those of NVIDIA's libraries that work too, or sets `broken`. The candidate `own` lets nvcc choose.
function(_weft_choose_cuda_host_compiler)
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
    _weft_probe(failure ${command} -DWEFT_CUBLAS -DWEFT_CUDNN -DWEFT_CUFFT ${probe})
    if(NOT failure)
      set(nvcc ${command} -DWEFT_CUBLAS -DWEFT_CUDNN -DWEFT_CUFFT PARENT_SCOPE)
      return()
    endif()
    _weft_probe(failure ${command} ${probe})
    if(NOT failure)
      # cuDNN is not part of the toolkit. Where a machine has two toolkits, cuBLAS's header may be the
      # other one's, and fail to compile.
      foreach(library cuBLAS cuDNN cuFFT)
        string(TOUPPER -DWEFT_${library} definition)
        _weft_probe(failure ${command} ${definition} ${probe})
        if(failure)
          message(STATUS "Family cuda: ${library} is left out: ${failure}")
        else()
          list(APPEND command ${definition})
        endif()
      endforeach()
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

# _weft_probe(VARIABLE COMMAND...) runs a compiler. VARIABLE is then empty, or the start of the first
# error. A command that has worked is not run again.
function(_weft_probe variable)
  set(${variable} "" PARENT_SCOPE)
  string(MD5 key "${ARGN}")
  if(WEFT_PROBED_${key})
    return()
  endif()
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${CMAKE_BINARY_DIR}
    RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(status EQUAL 0)
    set(WEFT_PROBED_${key} ON CACHE INTERNAL "")
  elseif(output MATCHES "([Ee]rror|ERROR|fatal|undefined)[^\n]*")
    string(SUBSTRING "${CMAKE_MATCH_0}" 0 100 line)
    set(${variable} "'${line}'" PARENT_SCOPE)
  else()
    set(${variable} "it ends with '${status}'" PARENT_SCOPE)
  endif()
endfunction()
