# weft-bench-gpu, which is the GPU kit's trial. The benchmarks in tests/bench use this folder's headers too.
if(NOT TARGET weft_reference)
  return()
endif()

# The supervisor knows nothing of GPUs, and has tests of its own.
weft_glob(supervisor_sources trial/supervisor/*.cpp)
add_library(weft_trial_supervisor STATIC ${supervisor_sources})
target_link_libraries(weft_trial_supervisor PUBLIC weft_reference weft_io_internals)

weft_glob(sources trial/*.cpp)
list(REMOVE_ITEM sources ${supervisor_sources})
add_executable(weft-bench-gpu ${sources})
target_link_libraries(weft-bench-gpu PRIVATE weft_trial_supervisor weft_app_support)
target_compile_definitions(weft-bench-gpu PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
add_dependencies(weft-bench-gpu weft weft-check)
install(TARGETS weft-bench-gpu DESTINATION bin)

foreach(target weft_trial_supervisor weft-bench-gpu)
  weft_strict(${target})
  target_compile_options(${target} PRIVATE -O0) # They only call the plugins and time them.
endforeach()

weft_glob(peers trial/peers/*.py)
foreach(script ${peers})
  cmake_path(GET script FILENAME name)
  configure_file(${script} ${PROJECT_BINARY_DIR}/share/weft/peers/${name} COPYONLY)
endforeach()
install(FILES ${peers} DESTINATION share/weft/peers)
