find_package(Boost 1.74 CONFIG QUIET COMPONENTS context)
if(NOT TARGET Boost::context)
  return()
endif()

weft_glob(sources *.cpp)
list(FILTER sources EXCLUDE REGEX "/faults.cpp$") # That is a test.
add_library(weft_emulator SHARED ${sources})
target_include_directories(weft_emulator PUBLIC ..)
target_link_libraries(weft_emulator PRIVATE Boost::context)
target_compile_options(weft_emulator PRIVATE -O2)

# Another project builds its operations for the emulator with -DCMAKE_PROJECT_INCLUDE=this file.
configure_file(family.cmake.in family.cmake @ONLY)
include(${CMAKE_CURRENT_BINARY_DIR}/family.cmake)

weft_add_emulated_module(backend_emulated ${PROJECT_SOURCE_DIR}/plugins/backends/cuda/cuda.cpp)
