# The headers that hosts and plugins share.
add_library(weft_abi INTERFACE)
add_library(Weft::abi ALIAS weft_abi)
set_target_properties(weft_abi PROPERTIES EXPORT_NAME abi)
target_include_directories(weft_abi INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)

# Values, tensors, operations and their C forms. Hosts get this code from libweft.so. The SDK has this
# hidden copy of it, so that a plugin links nothing of the core.
weft_glob(sources src/shared/*.cpp)
add_library(weft_core_shared OBJECT ${sources})
target_link_libraries(weft_core_shared PUBLIC weft_abi)
set_target_properties(weft_core_shared PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

weft_glob(sources src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/write_index.cpp$")
add_library(weft_core SHARED ${sources})
add_library(Weft::core ALIAS weft_core)
set_target_properties(weft_core PROPERTIES OUTPUT_NAME weft EXPORT_NAME core SOVERSION 2)
target_compile_features(weft_core PUBLIC cxx_std_20)
target_compile_definitions(weft_core PRIVATE BOOST_DLL_USE_STD_FS)
target_link_libraries(weft_core PUBLIC weft_abi PRIVATE Boost::headers ${CMAKE_DL_LIBS})

add_executable(weft-index src/loading/write_index.cpp)
add_executable(Weft::index ALIAS weft-index)
set_target_properties(weft-index PROPERTIES
  EXPORT_NAME index RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
target_link_libraries(weft-index PRIVATE weft_core)

foreach(target weft_core_shared weft_core weft-index)
  weft_strict(${target})
  target_compile_options(${target} PRIVATE ${WEFT_LIGHT_OPTIMISATION})
endforeach()

install(TARGETS weft_abi weft_core EXPORT WeftTargets DESTINATION lib)
install(TARGETS weft-index EXPORT WeftTargets DESTINATION libexec)
install(DIRECTORY include/ DESTINATION include)
configure_file(weft.pc.in weft.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/weft.pc DESTINATION lib/pkgconfig)
