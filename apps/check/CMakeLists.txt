# `weft check`. It ships with the other programs, so it is built whether or not the tests are.
find_package(Eigen3 CONFIG QUIET) # Eigen 5 refuses a request for 3.3 or later.
set(absent "")
if(NOT Eigen3_FOUND OR Eigen3_VERSION VERSION_LESS 3.3)
  set(absent "no Eigen 3.3 or later was found (install libeigen3-dev)")
endif()
weft_optional(weft_reference "weft check" "${absent}" "")
if(NOT can_build)
  return()
endif()

# In a tool's checks/ folder, a file whose name ends in cases.cpp registers cases. The other files
# hold oracles and sample problems, which the tests and the benchmarks use too.
file(GLOB tool_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/plugins/*/checks/*.cpp
  ${PROJECT_SOURCE_DIR}/plugins/*/*/checks/*.cpp)
weft_glob(own_files *.cpp)
set(library_sources ${own_files} ${tool_files})
set(program_sources ${own_files} ${tool_files})
list(FILTER library_sources INCLUDE REGEX "/(support|checks)/[^/]*$")
list(FILTER library_sources EXCLUDE REGEX "cases.cpp$")
list(REMOVE_ITEM program_sources ${library_sources})

find_package(Threads REQUIRED)
add_library(weft_reference STATIC ${library_sources})
target_include_directories(weft_reference PUBLIC .. ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(weft_reference PUBLIC Weft::core PRIVATE Eigen3::Eigen Threads::Threads)

add_executable(weft-check ${program_sources})
target_link_libraries(weft-check PRIVATE weft_reference weft_app_support)
install(TARGETS weft-check DESTINATION bin)

# Optimising these further takes longer than it saves.
target_compile_options(weft_reference PRIVATE -O1)
target_compile_options(weft-check PRIVATE -O0)
