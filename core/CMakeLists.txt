# The headers that hosts and plugins share. A plugin links nothing else of the core.
add_library(weft_interface INTERFACE)
target_include_directories(weft_interface INTERFACE include)
target_compile_features(weft_interface INTERFACE cxx_std_20)

add_library(weft_core SHARED
  src/backend.cpp src/memory.cpp src/options.cpp src/registry.cpp src/services.cpp
  src/shared_library.cpp)
add_library(Weft::core ALIAS weft_core)
set_target_properties(weft_core PROPERTIES OUTPUT_NAME weft)
target_compile_definitions(weft_core PRIVATE BOOST_DLL_USE_STD_FS)
target_link_libraries(weft_core PUBLIC weft_interface PRIVATE Boost::headers ${CMAKE_DL_LIBS})
weft_strict(weft_core)
