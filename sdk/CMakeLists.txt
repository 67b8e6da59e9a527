include(cmake/WeftPlugin.cmake)

# Static, so that a plugin is one file that needs nothing of Weft's at run time. The kernels and the
# entry point are units of their own, which are linked only where they are asked for.
add_library(weft_sdk STATIC src/export.cpp algorithms/builtin_cpu.cpp)
set_target_properties(weft_sdk PROPERTIES UNITY_BUILD_MODE GROUP)

# add_unit(FOLDER NAME...): sources that are compiled together.
function(add_unit folder)
  list(TRANSFORM ARGN REPLACE ".+" "${folder}/\\0.cpp" OUTPUT_VARIABLE sources)
  string(MAKE_C_IDENTIFIER ${folder} unit)
  target_sources(weft_sdk PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${unit})
endfunction()

add_unit(src arena cpu_executor environment host_memory partition simd time_skewing)
file(GLOB folders CONFIGURE_DEPENDS algorithms/*/sources.cmake)
foreach(folder ${folders})
  include(${folder})
endforeach()

# Only their headers are used here, so neither plugins nor their authors need Highway, and oneDNN is
# loaded when a network first runs.
find_path(oneDNN_INCLUDE_DIR oneapi/dnnl/dnnl.h REQUIRED)
find_library(oneDNN_LIBRARY dnnl REQUIRED)
set_source_files_properties(algorithms/rl/cpu/onednn.cpp PROPERTIES
  COMPILE_DEFINITIONS WEFT_ONEDNN_FILE="${oneDNN_LIBRARY}")
find_path(Highway_INCLUDE_DIR hwy/highway.h REQUIRED)
target_include_directories(weft_sdk SYSTEM PRIVATE ${Highway_INCLUDE_DIR} ${oneDNN_INCLUDE_DIR})

add_library(Weft::sdk ALIAS weft_sdk)
target_include_directories(weft_sdk PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include;${CMAKE_CURRENT_SOURCE_DIR}>"
  $<INSTALL_INTERFACE:include/weft-sdk>)
target_compile_features(weft_sdk PUBLIC cxx_std_20)
target_link_libraries(weft_sdk PUBLIC weft_abi ${CMAKE_DL_LIBS})
set_target_properties(weft_sdk PROPERTIES EXPORT_NAME sdk
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
# With no fused multiply-add, every instruction set rounds alike. With no traps, a select between
# two floating-point results can be vectorised, and with no errno, a square root.
target_compile_options(weft_sdk PUBLIC
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-trapping-math;-fno-math-errno>")
weft_strict(weft_sdk)
weft_hot(weft_sdk)

install(TARGETS weft_sdk EXPORT WeftTargets DESTINATION lib)
install(DIRECTORY include/ DESTINATION include)
install(DIRECTORY algorithms DESTINATION include/weft-sdk FILES_MATCHING PATTERN *.hpp)
install(DIRECTORY cmake/ DESTINATION lib/cmake/Weft)
install(DIRECTORY examples DESTINATION share/weft)
