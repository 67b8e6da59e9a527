# weft_add_plugin(NAME SOURCE...)
#
# Adds the target backend_NAME, which builds libbackend_NAME.so. The sources define
# weft::define_plugin(), or weft_plugin_entry() itself.
function(weft_add_plugin name)
  set(target backend_${name})
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE Weft::sdk)
  set_target_properties(${target} PROPERTIES
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  # With no build type CMake does not optimise, and kernels would be twenty times as slow.
  target_compile_options(${target} PRIVATE $<$<CONFIG:>:-O2>)
  # Nothing in the plugin refers to its entry point, so the linker has to be told to take it. The
  # script keeps even the standard library's templates private, so that plugins cannot clash.
  target_link_options(${target} PRIVATE
    LINKER:--undefined=weft_plugin_entry LINKER:-z,nodelete
    "LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map")
endfunction()
