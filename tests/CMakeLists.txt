find_package(doctest 2.4 CONFIG REQUIRED)
find_package(Eigen3 3.3 CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_package(nlohmann_json 3.9 CONFIG REQUIRED)
weft_find_opencv(core imgproc imgcodecs photo)

add_library(weft_test_support STATIC
  oracles/poisson.cpp support/blend.cpp support/masks.cpp support/process.cpp support/raster.cpp
  support/raster_files.cpp support/thread_ranks.cpp)
target_include_directories(weft_test_support PUBLIC .)
target_compile_definitions(weft_test_support PUBLIC
  WEFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" WEFT_BINARY_DIR="${PROJECT_BINARY_DIR}"
  WEFT_PLUGIN_DIR="${WEFT_PLUGIN_DIR}")
target_link_libraries(weft_test_support
  PUBLIC Weft::core Threads::Threads PRIVATE Eigen3::Eigen OpenCV::core OpenCV::imgcodecs)
add_dependencies(weft_test_support weft_backends)

# Plugins that only the tests load.
set(test_plugin_dir ${CMAKE_CURRENT_BINARY_DIR}/plugins)
foreach(name kit throwing)
  weft_add_plugin(${name} plugins/${name}.cpp)
  list(APPEND test_plugins backend_${name})
endforeach()
foreach(fault no_device no_symbol unresolved other_abi short_table no_step taken_name)
  add_library(backend_${fault} MODULE plugins/faulty.c)
  target_compile_definitions(backend_${fault} PRIVATE FAULT_${fault})
  target_link_libraries(backend_${fault} PRIVATE weft_interface)
  list(APPEND test_plugins backend_${fault})
endforeach()
set_target_properties(${test_plugins} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${test_plugin_dir})

add_executable(weft-tests main.cpp
  apps/command.cpp apps/files.cpp apps/fpie.cpp
  core/options.cpp core/registry.cpp
  sdk/executor.cpp sdk/poisson_invariance.cpp sdk/poisson_masks.cpp sdk/poisson_multigrid.cpp
  sdk/poisson_sweeps.cpp)
target_compile_definitions(weft-tests PRIVATE
  WEFT_TEST_PLUGIN_DIR="${test_plugin_dir}" DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# The tests' own code is not worth the optimiser's time.
target_compile_options(weft-tests PRIVATE -O0)
target_link_libraries(weft-tests PRIVATE
  weft_test_support Weft::sdk doctest::doctest nlohmann_json::nlohmann_json)
add_dependencies(weft-tests weft weft-fpie ${test_plugins})

foreach(suite core sdk poisson weft files fpie)
  add_test(NAME ${suite} COMMAND weft-tests --test-suite=${suite})
  # Spinning threads of tests that run side by side would starve each other.
  set_tests_properties(${suite} PROPERTIES TIMEOUT 600 ENVIRONMENT OMP_WAIT_POLICY=passive
    FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endforeach()

find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  add_executable(weft-bench-poisson bench/baseline.cpp bench/peers.cpp bench/poisson.cpp)
  target_link_libraries(weft-bench-poisson PRIVATE
    weft_test_support OpenMP::OpenMP_CXX OpenCV::core OpenCV::imgproc OpenCV::photo)
endif()
