# CTest reads this file when it starts, and asks each test program for its suites.

# discover_suites(PROGRAM LABEL) adds the test LABEL/SUITE for each suite.
function(discover_suites program label)
  set(ask ${program} --no-colors --no-version)
  set(ENV{ASAN_OPTIONS} detect_leaks=0)
  execute_process(COMMAND ${ask} --list-test-suites OUTPUT_VARIABLE listing RESULT_VARIABLE status)
  # doctest's own lines start with [doctest], or are rules.
  string(REGEX REPLACE "\\[doctest\\][^\n]*|==+" "" listing "${listing}")
  string(REGEX MATCHALL "[^\n]+" suites "${listing}")
  if(NOT status EQUAL 0 OR NOT suites)
    # The program is not built, or is broken. This test fails, or else runs all that it has.
    add_test(${label}/all ${program})
    set_weft_test_properties(${label}/all ${label})
    return()
  endif()

  foreach(suite ${suites})
    set(name ${label}/${suite})
    add_test("${name}" ${suite_${suite}_WRAPPER} ${program} "--test-suite=${suite}"
      ${suite_${suite}_ARGUMENTS})
    if(suite_${suite}_LABEL)
      set_weft_test_properties("${name}" ${suite_${suite}_LABEL})
    else()
      set_weft_test_properties("${name}" ${label})
    endif()
    if(suite_${suite}_DISABLED)
      set_tests_properties("${name}" PROPERTIES DISABLED ON)
    endif()
  endforeach()

  set(in_no_suite "--test-suite-exclude=?*")
  execute_process(COMMAND ${ask} --count ${in_no_suite} OUTPUT_VARIABLE count)
  if(NOT count MATCHES ": 0\n")
    add_test(${label}/no-suite ${program} ${in_no_suite})
    set_weft_test_properties(${label}/no-suite ${label})
  endif()
endfunction()
