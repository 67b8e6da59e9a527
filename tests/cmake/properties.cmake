# The properties of every test. Both CMake and CTest read this file.

# CTest starts the tests that match these patterns first, so that no core idles at the end.
set(longest_tests "examples|mpi" "poisson/poisson|wavelets/wavelets|emulated" "gym|shots|gpu")

function(set_weft_test_properties name label)
  # Where a plugin's thread-local block starts 16 bytes into a page, GCC 12's sanitizer takes its own
  # heap header for the block's bounds, and the leak check crashes.
  set(asan intercept_tls_get_addr=0)
  string(APPEND asan :handle_sigill=1) # Prints the stack where undefined behaviour has trapped.
  if(EXISTS /usr/bin/addr2line) # Clang's own symbolizer is in a large package.
    string(APPEND asan :external_symbolizer_path=/usr/bin/addr2line)
  endif()
  if(label MATCHES "^mpi$")
    string(APPEND asan :detect_leaks=0) # Open MPI leaks.
  endif()
  set(environment ASAN_OPTIONS=${asan})
  list(APPEND environment
    LSAN_OPTIONS=print_suppressions=0:suppressions=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/foreign_leaks.txt)
  # Each MPI rank would search for devices, which takes seconds under the sanitizers.
  list(APPEND environment HWLOC_COMPONENTS=-pci,-linuxio,-gl,-opencl)
  list(APPEND environment XDG_DATA_HOME=/dev/null) # Hides the plugins that the user has installed.
  set_tests_properties("${name}" PROPERTIES LABELS ${label} TIMEOUT 900 ENVIRONMENT "${environment}"
    SKIP_RETURN_CODE 77 FAIL_REGULAR_EXPRESSION "test cases: +0 ")

  set(cost 1000)
  foreach(pattern ${longest_tests})
    if(name MATCHES "${pattern}")
      set_tests_properties("${name}" PROPERTIES COST ${cost})
      break()
    endif()
    math(EXPR cost "${cost} - 100")
  endforeach()
endfunction()
