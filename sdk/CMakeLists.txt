include(cmake/WeftPlugin.cmake)

# Static, so that a plugin is one file that needs nothing of Weft's at run time.
add_library(weft_sdk STATIC
  src/arena.cpp src/cpu_executor.cpp src/export.cpp src/host_memory.cpp src/partition.cpp
  src/simd.cpp src/time_skewing.cpp
  algorithms/builtin_cpu.cpp
  algorithms/poisson/mask.cpp algorithms/poisson/plan.cpp algorithms/poisson/region.cpp)
add_library(Weft::sdk ALIAS weft_sdk)
target_include_directories(weft_sdk PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include;${CMAKE_CURRENT_SOURCE_DIR}>"
  $<INSTALL_INTERFACE:include/weft-sdk>)
target_compile_features(weft_sdk PUBLIC cxx_std_20)
target_link_libraries(weft_sdk PUBLIC weft_abi)
set_target_properties(weft_sdk PROPERTIES EXPORT_NAME sdk
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
# With no fused multiply-add, every instruction set rounds alike. With no traps, a select between
# two floating-point results can be vectorised.
target_compile_options(weft_sdk PUBLIC
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-trapping-math>")
weft_strict(weft_sdk)
weft_hot(weft_sdk)
# Apart, so that the kernels and the entry point are linked only where they are asked for.
set_source_files_properties(algorithms/builtin_cpu.cpp src/export.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

install(TARGETS weft_sdk EXPORT WeftTargets DESTINATION lib)
install(DIRECTORY include/ DESTINATION include)
install(DIRECTORY algorithms DESTINATION include/weft-sdk FILES_MATCHING PATTERN *.hpp)
install(DIRECTORY cmake/ DESTINATION lib/cmake/Weft)
install(DIRECTORY examples DESTINATION share/weft)
