# To add an environment, add a folder NAME whose NAME.hpp defines
# weft::environments::NAME::add_operations(). Its .cpp files are host code. All of these environments
# share one plugin, since each run of a GPU compiler takes seconds.
#
# A folder with a CMakeLists.txt, such as gym, builds a plugin of its own.
set(host_sources "")
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.hpp */CMakeLists.txt)
foreach(entry ${entries})
  cmake_path(GET entry PARENT_PATH name)
  if(entry STREQUAL "${name}/CMakeLists.txt")
    add_subdirectory(${name})
  elseif(entry STREQUAL "${name}/${name}.hpp" AND NOT "${name}/CMakeLists.txt" IN_LIST entries)
    string(APPEND environment_includes "#include <environments/${entry}>\n")
    string(APPEND environment_calls "  ${name}::add_operations(operations);\n")
    weft_glob(sources ${name}/*.cpp)
    list(APPEND host_sources ${sources})
  endif()
endforeach()

set(generated ${CMAKE_CURRENT_BINARY_DIR}/include)
configure_file(operations.hpp.in ${generated}/environments/operations.hpp @ONLY)
target_include_directories(weft_tool_headers INTERFACE $<BUILD_INTERFACE:${generated}>)
install(DIRECTORY ${generated}/ DESTINATION include/weft-tools)

weft_add_operations(environments plugin.cpp HOST_SOURCES ${host_sources} LIBRARIES weft_tool_headers)
target_compile_options(operations_environments_host PRIVATE ${WEFT_LIGHT_OPTIMISATION})
