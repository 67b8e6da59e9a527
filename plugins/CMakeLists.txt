function(add_backend name)
  weft_add_plugin(${name} ${ARGN})
  set_target_properties(backend_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${WEFT_PLUGIN_DIR})
  weft_strict(backend_${name})
  add_dependencies(weft_backends backend_${name})
endfunction()

function(report_backend name verdict)
  message(STATUS "Backend ${name}: ${verdict}")
endfunction()

add_custom_target(weft_backends)

add_backend(serial serial/serial.cpp)
report_backend(serial "will be built")

find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  add_backend(omp omp/omp.cpp)
  target_link_libraries(backend_omp PRIVATE OpenMP::OpenMP_CXX)
  report_backend(omp "will be built")
else()
  report_backend(omp "not built: the compiler has no OpenMP (for clang, install libomp-dev)")
endif()

foreach(name cuda hip mpi)
  report_backend(${name} "not built: this version of Weft does not have it")
endforeach()
