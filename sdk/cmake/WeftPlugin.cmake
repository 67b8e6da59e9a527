# The functions that build plugins. docs/plugins.md shows how to use them.
include(${CMAKE_CURRENT_LIST_DIR}/WeftGpu.cmake)

# weft_add_operations(NAME SOURCE... [HOST_SOURCES FILE...] [CPU_SOURCES FILE...] [LIBRARIES TARGET...])
#
# Builds operations that run on every backend. Each family whose compiler is found gets the target
# operations_NAME_FAMILY, which builds liboperations_NAME_FAMILY.so; operations_NAME builds them all.
#
#   SOURCE        compiled for each family. One of them defines weft::define_plugin(). For a GPU
#                 they are compiled as one unit, since each run of a GPU compiler takes seconds.
#   HOST_SOURCES  compiled once, into the static library operations_NAME_host. They launch no kernel.
#   CPU_SOURCES   compiled only for the family cpu.
#   LIBRARIES     linked to all of these, with their include folders and definitions.
function(weft_add_operations name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "HOST_SOURCES;CPU_SOURCES;LIBRARIES")
  set(libraries ${given_LIBRARIES})
  if(given_HOST_SOURCES)
    add_library(operations_${name}_host STATIC ${given_HOST_SOURCES})
    _weft_compile_as_plugin(operations_${name}_host)
    target_link_libraries(operations_${name}_host PUBLIC Weft::sdk ${libraries})
    list(APPEND libraries operations_${name}_host)
  endif()

  add_custom_target(operations_${name})
  weft_families(families)
  foreach(family ${families})
    set(target operations_${name}_${family})
    cmake_language(CALL weft_add_${family}_module ${target} ${given_UNPARSED_ARGUMENTS})
    target_link_libraries(${target} PRIVATE ${libraries})
    add_dependencies(operations_${name} ${target})
  endforeach()
  target_sources(operations_${name}_cpu PRIVATE ${given_CPU_SOURCES})
  set_property(GLOBAL APPEND PROPERTY WEFT_OPERATIONS ${name})
endfunction()

# weft_add_backend(NAME SOURCE...)
#
# Adds the target backend_NAME, which builds libbackend_NAME.so. The sources define
# weft::define_plugin(), or weft_plugin_entry() itself.
function(weft_add_backend name)
  weft_add_module(backend_${name} ${ARGN})
endfunction()

# weft_add_plugin(NAME SOURCE...)
#
# As weft_add_backend(), for sources that may also include <algorithms/builtin.hpp>. The library gets
# no index, so every run loads it, and what it offers may depend on the machine.
function(weft_add_plugin name)
  _weft_add_library(backend_${name} ${ARGN})
  target_link_libraries(backend_${name} PRIVATE Weft::tools)
endfunction()

# weft_install_plugin(TARGET)
#
# Makes `cmake --install` put the library and its index where Weft finds them. The functions above
# call it. With a prefix, the folder is PREFIX/lib/weft. Without one, it is that of Weft's own plugins,
# or the user's if that cannot be written or if WEFT_INSTALL_FOR_USER is on.
function(weft_install_plugin target)
  option(WEFT_INSTALL_FOR_USER "Install plugins in the user's folder, and not beside Weft's own" OFF)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  get_target_property(is_installed Weft::abi IMPORTED)
  if(is_installed)
    get_filename_component(weft_prefix ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../.. ABSOLUTE)
    set(choose "weft_plugin_folder(CMAKE_INSTALL_PREFIX [[${weft_prefix}]] [[${WEFT_INSTALL_FOR_USER}]])")
  else() # The project builds Weft too, and installs both under one prefix.
    set(choose "string(APPEND CMAKE_INSTALL_PREFIX /lib/weft)")
  endif()
  # The folder is known only when the user installs, so it stands in for the prefix of these two rules.
  install(SCRIPT ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/WeftPluginFolder.cmake
    CODE "set(weft_given_prefix \"\${CMAKE_INSTALL_PREFIX}\")" CODE "${choose}")
  install(TARGETS ${target} LIBRARY DESTINATION .)
  install(FILES $<TARGET_FILE_DIR:${target}>/lib$<TARGET_FILE_BASE_NAME:${target}>.index DESTINATION . OPTIONAL)
  install(CODE "set(CMAKE_INSTALL_PREFIX \"\${weft_given_prefix}\")")
endfunction()

# weft_families(VARIABLE) lists the families that weft_add_operations() builds for. To add a family,
# append its name to the global property WEFT_EXTRA_FAMILIES, and define the function
# weft_add_FAMILY_module(TARGET SOURCE...).
function(weft_families variable)
  weft_gpu_families(gpus)
  get_property(extra GLOBAL PROPERTY WEFT_EXTRA_FAMILIES)
  set(${variable} cpu ${gpus} ${extra} PARENT_SCOPE)
endfunction()

function(weft_add_cpu_module target)
  weft_add_module(${target} ${ARGN})
  target_compile_definitions(${target} PRIVATE WEFT_FAMILY="cpu")
  # File by file, so that an edit to one kernel compiles only the files that include it.
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
endfunction()

# weft_add_module(TARGET SOURCE...) adds a plugin's shared library, and its index. If the target's
# property WEFT_DEVICE_FILES lists files, `auto` loads the library only where one of them exists.
function(weft_add_module target)
  _weft_add_library(${target} ${ARGN})
  # A library that cannot be loaded here gets no index, and works without one.
  if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(TARGET ${target} POST_BUILD
      COMMAND Weft::index $<TARGET_FILE:${target}> "$<TARGET_PROPERTY:${target},WEFT_DEVICE_FILES>" || true
      COMMAND_EXPAND_LISTS VERBATIM)
  endif()
endfunction()

function(_weft_add_library target)
  add_library(${target} MODULE ${ARGN})
  _weft_compile_as_plugin(${target})
  target_link_libraries(${target} PRIVATE Weft::sdk)
  # Nothing in the plugin refers to its entry point, so the linker has to be told to take it. The
  # script keeps even the standard library's templates private, so that plugins cannot clash.
  target_link_options(${target} PRIVATE
    LINKER:--undefined=weft_plugin_entry LINKER:-z,nodelete LINKER:--build-id
    "LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map")
  if(NOT PROJECT_NAME STREQUAL "Weft") # Weft's own build chooses which of its plugins to install.
    weft_install_plugin(${target})
  endif()
endfunction()

function(_weft_compile_as_plugin target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  # With no build type CMake does not optimise, and kernels would be twenty times as slow.
  target_compile_options(${target} PRIVATE $<$<CONFIG:>:-O3>)
endfunction()
