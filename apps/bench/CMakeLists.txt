# The benchmark that ships in the GPU kit. Those in tests/bench use its headers too.
if(TARGET weft_reference)
  add_executable(weft-bench-gpu gpu.cpp)
  target_link_libraries(weft-bench-gpu PRIVATE weft_reference)
  target_compile_options(weft-bench-gpu PRIVATE -O0) # It only calls the plugins and times them.
  install(TARGETS weft-bench-gpu DESTINATION bin)
endif()
