# Each folder here builds its plugins as an outside project would. This file puts them where Weft finds them.

add_custom_target(weft_backends) # Every plugin that is installed: the backends and the tools.

# ship(TARGET): a plugin that is installed with Weft.
function(ship target)
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${WEFT_PLUGIN_DIR} INSTALL_RPATH "$ORIGIN/..")
  install(TARGETS ${target} DESTINATION lib/weft)
  install(FILES ${WEFT_PLUGIN_DIR}/lib${target}.index DESTINATION lib/weft OPTIONAL)
  weft_strict(${target})
  add_dependencies(weft_backends ${target})
  if(target MATCHES "_(cuda|hip)$")
    file(APPEND ${optional_targets_file} "${target}\n")
  endif()
endfunction()

# The tools include their own headers as <TOOL/FILE.hpp>.
add_library(weft_tool_headers INTERFACE)
set_target_properties(weft_tool_headers PROPERTIES EXPORT_NAME tool_headers)
target_include_directories(weft_tool_headers INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:include/weft-tools>)

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

# Weft::tools, and its <algorithms/builtin.hpp>, let an executor of a new family compile every tool.
# A tool NAME has NAME::add_operations() in the file operations.hpp of its folder.
add_library(weft_tools INTERFACE)
add_library(Weft::tools ALIAS weft_tools)
set_target_properties(weft_tools PROPERTIES EXPORT_NAME tools)
target_include_directories(weft_tools INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>)
target_link_libraries(weft_tools INTERFACE weft_tool_headers Weft::sdk)
install(TARGETS weft_tools weft_tool_headers EXPORT WeftTargets)

weft_gpu_families(gpus)
get_property(tools GLOBAL PROPERTY WEFT_OPERATIONS)
foreach(tool ${tools})
  foreach(family cpu ${gpus})
    ship(operations_${tool}_${family})
  endforeach()
  weft_hot(operations_${tool}_cpu)
  if(TARGET operations_${tool}_host)
    weft_strict(operations_${tool}_host)
    target_link_libraries(weft_tools INTERFACE operations_${tool}_host)
    install(TARGETS operations_${tool}_host EXPORT WeftTargets DESTINATION lib)
  endif()
  get_target_property(folder operations_${tool} SOURCE_DIR)
  cmake_path(RELATIVE_PATH folder)
  string(APPEND tool_includes "#include <${folder}/operations.hpp>\n")
  string(APPEND tool_calls "  ${tool}::add_operations(operations);\n")
endforeach()
configure_file(builtin.hpp.in include/algorithms/builtin.hpp @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/include/algorithms/builtin.hpp
  DESTINATION include/weft-tools/algorithms)
install(DIRECTORY ./ DESTINATION include/weft-tools FILES_MATCHING PATTERN *.hpp
  REGEX "/plugins/backends$|/(checks|gym)$" EXCLUDE)
