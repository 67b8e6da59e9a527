find_package(doctest 2.4 CONFIG QUIET)
find_library(OpenCV_photo_LIBRARY opencv_photo)
if(NOT doctest_FOUND OR NOT TARGET weft_emulator OR NOT OpenCV_photo_LIBRARY OR NOT TARGET weft_reference)
  message(STATUS "Tests: not built: they need doctest, Boost.Context, OpenCV's photo module and Eigen")
  return()
endif()
find_package(Threads REQUIRED)
find_package(nlohmann_json 3.9 CONFIG REQUIRED)
weft_find_opencv(core imgproc imgcodecs photo)

set(test_plugin_dir ${CMAKE_CURRENT_BINARY_DIR}/plugins)

# Open MPI has to be told to take any number of ranks, and to use shared memory alone.
set(mpiexec ${MPIEXEC_EXECUTABLE})
execute_process(COMMAND "${mpiexec}" --version OUTPUT_VARIABLE mpi_version ERROR_QUIET)
if(mpi_version MATCHES "(Open MPI|OpenRTE)\\) ([0-9]+)")
  string(APPEND mpiexec " --allow-run-as-root --oversubscribe --mca pml ob1")
  if(CMAKE_MATCH_2 LESS 5)
    string(APPEND mpiexec " --quiet --mca btl self,vader --mca oob_tcp_if_include lo"
      " --mca odls_base_sigkill_timeout 0")
  else()
    string(APPEND mpiexec " --mca btl self,sm")
  endif()
endif()

add_library(weft_test_support STATIC support/raster_files.cpp support/thread_ranks.cpp)
target_compile_definitions(weft_test_support PUBLIC
  WEFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" WEFT_BINARY_DIR="${PROJECT_BINARY_DIR}"
  WEFT_PLUGIN_DIR="${WEFT_PLUGIN_DIR}" WEFT_TEST_PLUGIN_DIR="${test_plugin_dir}"
  WEFT_EMULATED_DIR="${PROJECT_BINARY_DIR}/tests/emulated"
  WEFT_MPIEXEC="${mpiexec}")
target_link_libraries(weft_test_support
  PUBLIC weft_reference Threads::Threads PRIVATE OpenCV::core OpenCV::imgcodecs)

# The emulated backend, and the tools as they are built for it.
get_property(emulated_targets GLOBAL PROPERTY WEFT_OPERATIONS)
list(TRANSFORM emulated_targets REPLACE ".+" "operations_\\0_emulated")
set_target_properties(backend_emulated ${emulated_targets} PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/emulated)
add_custom_target(weft_emulated DEPENDS backend_emulated ${emulated_targets})

# Plugins that only the tests load.
set(test_plugins "")
foreach(name arrays buggy environments kit throwing)
  weft_add_backend(${name} fixtures/${name}.cpp)
  list(APPEND test_plugins backend_${name})
endforeach()
foreach(fault no_device no_symbol unresolved other_abi short_table no_step half_bound taken_name no_dependency)
  add_library(backend_${fault} MODULE fixtures/faulty.c)
  target_compile_definitions(backend_${fault} PRIVATE FAULT_${fault})
  target_link_libraries(backend_${fault} PRIVATE Weft::abi)
  list(APPEND test_plugins backend_${fault})
endforeach()
add_library(backend_stillborn MODULE fixtures/stillborn.cpp)
list(APPEND test_plugins backend_stillborn)
set_target_properties(${test_plugins} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${test_plugin_dir})

# A library that the linker finds, and the loader does not.
add_library(weft_mislaid SHARED fixtures/faulty.c)
target_link_libraries(weft_mislaid PRIVATE Weft::abi)
set_target_properties(weft_mislaid PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(backend_no_dependency PRIVATE -Wl,--no-as-needed weft_mislaid)

add_executable(weft-tests main.cpp core/memory.cpp
  apps/io/formats/arrays.cpp plugins/flip/bake.cpp apps/check/check.cpp apps/weft/command.cpp apps/io/runs/configs.cpp apps/io/formats/images.cpp
  apps/io/runs/folders.cpp apps/fpie/fpie.cpp apps/io/formats/in_place.cpp apps/io/runs/limits.cpp apps/io/formats/meshes.cpp apps/io/runs/paths.cpp
  apps/io/runs/pipelines.cpp apps/weft/sweeps.cpp apps/io/formats/tables.cpp plugins/ppo/training.cpp plugins/wavelets/commands.cpp
  compatibility/version_1.cpp core/hosting.cpp core/options.cpp core/registry.cpp fuzz/replay.cpp
  emulator/faults.cpp plugins/backends/gpu.cpp plugins/environments/gym.cpp plugins/backends/mpi.cpp
  sdk/executor.cpp plugins/flip/physics.cpp plugins/flip/shots.cpp plugins/poisson/invariance.cpp plugins/poisson/masks.cpp
  plugins/poisson/erased.cpp plugins/poisson/multigrid.cpp plugins/poisson/sweeps.cpp plugins/environments/pong.cpp
  plugins/wavelets/denoising.cpp plugins/wavelets/transforms.cpp)
target_compile_definitions(weft-tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_link_libraries(weft-tests PRIVATE
  weft_test_support weft_parsers weft_emulator Weft::tools doctest::doctest nlohmann_json::nlohmann_json)
add_dependencies(weft-tests weft weft-fpie weft-check weft-bench-gpu weft_backends weft_emulated
  ${test_plugins})

# This code is not worth the optimiser's time.
foreach(target weft-tests weft_test_support backend_arrays backend_buggy backend_environments
    backend_kit backend_throwing)
  target_compile_options(${target} PRIVATE -O0)
endforeach()

if(TARGET backend_omp)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  add_library(weft_bench_limits STATIC EXCLUDE_FROM_ALL bench/limits.cpp)
  target_link_libraries(weft_bench_limits PUBLIC weft_test_support OpenMP::OpenMP_CXX)
  target_compile_options(weft_bench_limits PRIVATE -O2 -ffp-contract=fast)
  foreach(tool poisson wavelets flip ppo)
    add_executable(weft-bench-${tool} EXCLUDE_FROM_ALL bench/${tool}.cpp)
    target_link_libraries(weft-bench-${tool} PRIVATE weft_bench_limits weft_formats)
    add_dependencies(weft-bench-${tool} weft weft_backends)
  endforeach()
  target_sources(weft-bench-poisson PRIVATE bench/baseline.cpp bench/peers.cpp)
  target_link_libraries(weft-bench-poisson PRIVATE OpenCV::core OpenCV::imgproc OpenCV::photo)
  target_link_libraries(weft-bench-ppo PRIVATE nlohmann_json::nlohmann_json)
  target_compile_options(weft-bench-ppo PRIVATE -O0)
  add_dependencies(weft-bench-ppo backend_environments)
endif()

# add_weft_test(NAME BACKEND COMMAND...): reported as not run where that backend is not built.
function(add_weft_test name backend)
  add_test(NAME ${name} COMMAND ${ARGN})
  # Where a plugin's thread-local block starts 16 bytes into a page, GCC 12's sanitizer takes its own
  # heap header for the block's bounds, and the leak check crashes.
  set(asan intercept_tls_get_addr=0)
  string(APPEND asan :handle_sigill=1) # Prints the stack where undefined behaviour has trapped.
  if(backend STREQUAL "mpi")
    string(APPEND asan :detect_leaks=0) # Open MPI leaks.
  endif()
  # Spinning threads of tests that run side by side would starve each other.
  set(environment OMP_WAIT_POLICY=passive ASAN_OPTIONS=${asan})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT "${environment}"
    SKIP_RETURN_CODE 77 FAIL_REGULAR_EXPRESSION "test cases: +0 ")
  if(NOT TARGET backend_${backend})
    set_tests_properties(${name} PROPERTIES DISABLED ON)
  endif()
endfunction()

set(weft $<TARGET_FILE:weft>)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(emulated emulated --plugin ${PROJECT_BINARY_DIR}/tests/emulated)

# The sanitizers see the whole conformance suite on `omp` and on the emulator. Of its repeats they get
# what runs other code: the kernels that know the warp's width, and a case of each tool on MPI.
if(WEFT_SANITIZE)
  set(warp_cases --only _primitives)
  set(mpi_cases --only serial)
  # The long shots run the same code as the short ones.
  set(shot_cases "--test-case-exclude=thin walls*,*any height*,a paddle*,visco*,whitewater*")
else()
  add_weft_test(examples serial ${here}/install/installed.sh ${PROJECT_BINARY_DIR})
  add_weft_test(left-out serial ${here}/install/left_out.sh)
  add_weft_test(check-serial serial ${weft} check serial)
endif()
add_weft_test(check-emulated-warp32 emulated ${weft} check ${emulated} --device 0)
add_weft_test(check-emulated-warp64 emulated ${weft} check ${emulated} --device 1 ${warp_cases})
add_weft_test(check-omp omp ${weft} check omp)

foreach(suite poisson wavelets flip bake ppo gpu core sdk weft configs pipelines
    files arrays fpie check emulator)
  add_weft_test(${suite} serial weft-tests --test-suite=${suite})
endforeach()

add_weft_test(gym gym ${here}/plugins/environments/with_python.sh
  ${PROJECT_SOURCE_DIR}/build/pypi/gymnasium/bin/python $<TARGET_FILE:weft-tests> --test-suite=gym)

add_weft_test(shots serial weft-tests --test-suite=shots ${shot_cases})
add_weft_test(meshes serial weft-tests --test-suite=meshes)
add_weft_test(vdb serial weft-tests --test-suite=vdb)
if(NOT TARGET weft_assimp)
  set_tests_properties(meshes PROPERTIES DISABLED ON)
endif()
if(NOT TARGET weft_openvdb)
  set_tests_properties(vdb PROPERTIES DISABLED ON)
endif()

add_weft_test(mpi mpi weft-tests --test-suite=mpi)
add_weft_test(check-mpi mpi ${weft} check mpi+omp --launcher "${mpiexec} -np 3" ${mpi_cases})
add_weft_test(check-mpi-emulated mpi
  ${weft} check mpi+${emulated} --launcher "${mpiexec} -np 2" --only "same sweeps")

foreach(backend cuda hip)
  add_weft_test(spills-${backend} ${backend}
    ${here}/plugins/backends/spills.sh ${PROJECT_BINARY_DIR}/plugins ${backend}
    $<$<BOOL:${WEFT_WARNINGS_AS_ERRORS}>:--strict>)
  add_weft_test(no-gpu-${backend} ${backend} ${here}/plugins/backends/no_gpu.sh ${weft} ${backend})
  add_weft_test(check-${backend} ${backend} ${weft} check ${backend})
  set_tests_properties(check-${backend} PROPERTIES SKIP_REGULAR_EXPRESSION "cannot run: no .* GPU")
endforeach()
