# The functions that tests/CMakeLists.txt defines tests with.

# CTest runs this script when it starts. weft_suite() and add_test_program() append to it.
set(discovery_script ${CMAKE_CURRENT_BINARY_DIR}/discover_suites.cmake)
file(WRITE ${discovery_script}
  "include([[${CMAKE_CURRENT_LIST_DIR}/properties.cmake]])\n"
  "include([[${CMAKE_CURRENT_LIST_DIR}/discover.cmake]])\n")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${discovery_script})
include(${CMAKE_CURRENT_LIST_DIR}/properties.cmake)

# add_weft_test(NAME LABEL NEEDED COMMAND...): a test that is reported as not run where the target
# NEEDED is not built.
function(add_weft_test name label needed)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_weft_test_properties(${name} ${label})
  if(NOT TARGET ${needed})
    set_tests_properties(${name} PROPERTIES DISABLED ON)
  endif()
endfunction()

# add_test_program(TARGET LABEL SOURCE...): a doctest program. Each suite in it is a test LABEL/SUITE.
function(add_test_program target label)
  add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE
    weft_test_main weft_test_support weft_io_internals Weft::sdk nlohmann_json::nlohmann_json)
  # Otherwise a file that begins no suite would join the suite of the file before it in the unit.
  set_target_properties(${target} PROPERTIES
    UNITY_BUILD_CODE_AFTER_INCLUDE "#ifdef TEST_SUITE_END\nTEST_SUITE_END();\n#endif")
  file(APPEND ${discovery_script}
    "discover_suites([[${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${target}]] ${label})\n")
endfunction()

# weft_suite(NAME [LABEL LABEL] [NEEDS TARGET] [WRAPPER COMMAND...] [ARGUMENTS ARGUMENT...])
#
# Says how the suite of that name runs, in every program. Call it before add_test_program().
function(weft_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "LABEL;NEEDS" "WRAPPER;ARGUMENTS")
  if(given_NEEDS AND NOT TARGET ${given_NEEDS})
    set(given_DISABLED ON)
  endif()
  foreach(key LABEL DISABLED WRAPPER ARGUMENTS)
    file(APPEND ${discovery_script} "set(suite_${name}_${key} [[${given_${key}}]])\n")
  endforeach()
endfunction()

# depend_on_those_built(TARGET DEPENDENCY...) passes over a dependency that this build leaves out.
function(depend_on_those_built target)
  foreach(dependency ${ARGN})
    if(TARGET ${dependency})
      add_dependencies(${target} ${dependency})
    endif()
  endforeach()
endfunction()
