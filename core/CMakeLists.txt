# The headers that hosts and plugins share. A plugin links nothing else of the core.
add_library(weft_abi INTERFACE)
add_library(Weft::abi ALIAS weft_abi)
target_include_directories(weft_abi INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)

add_library(weft_core SHARED
  src/backend.cpp src/gather.cpp src/load_guard.cpp src/memory.cpp src/options.cpp src/registry.cpp
  src/services.cpp src/shared_library.cpp)
add_library(Weft::core ALIAS weft_core)
set_target_properties(weft_core PROPERTIES OUTPUT_NAME weft EXPORT_NAME core SOVERSION 2)
target_compile_features(weft_core PUBLIC cxx_std_20)
target_compile_definitions(weft_core PRIVATE BOOST_DLL_USE_STD_FS)
target_link_libraries(weft_core PUBLIC weft_abi PRIVATE Boost::headers ${CMAKE_DL_LIBS})
weft_strict(weft_core)

set_target_properties(weft_abi PROPERTIES EXPORT_NAME abi)
install(TARGETS weft_abi weft_core EXPORT WeftTargets DESTINATION lib)
install(DIRECTORY include/ DESTINATION include)
