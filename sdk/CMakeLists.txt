include(cmake/WeftPlugin.cmake)

# Static, so that a plugin is one file that needs nothing of Weft's at run time. The entry point is a
# unit of its own, which is linked only where it is asked for.
weft_glob(sources src/*.cpp executors/*.cpp numerics/*.cpp)
add_library(weft_sdk STATIC ${sources} $<TARGET_OBJECTS:weft_core_shared>)
add_library(Weft::sdk ALIAS weft_sdk)
set_source_files_properties(src/export.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(weft_sdk PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include;${CMAKE_CURRENT_SOURCE_DIR}>"
  $<INSTALL_INTERFACE:include/weft-sdk>)
target_compile_features(weft_sdk PUBLIC cxx_std_20)
target_link_libraries(weft_sdk PUBLIC weft_abi ${CMAKE_DL_LIBS})
set_target_properties(weft_sdk PROPERTIES EXPORT_NAME sdk
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
# With no fused multiply-add, every instruction set rounds alike. With no traps, a select between
# two floating-point results can be vectorised, and with no errno, a square root.
set(arithmetic_flags -ffp-contract=off -fno-trapping-math -fno-math-errno)
target_compile_options(weft_sdk PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:${arithmetic_flags}>")
weft_strict(weft_sdk)
weft_hot(weft_sdk)

install(TARGETS weft_sdk EXPORT WeftTargets DESTINATION lib)
install(DIRECTORY include/ DESTINATION include)
install(DIRECTORY executors numerics DESTINATION include/weft-sdk PATTERN *.cpp EXCLUDE)
install(DIRECTORY cmake/ DESTINATION lib/cmake/Weft)
install(DIRECTORY examples DESTINATION share/weft)
list(JOIN arithmetic_flags " " arithmetic_flags)
configure_file(weft-sdk.pc.in weft-sdk.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/weft-sdk.pc DESTINATION lib/pkgconfig)
