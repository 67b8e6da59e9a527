# `cmake --install` of a plugin's project reads this file. See weft_install_plugin().

# weft_plugin_folder(VARIABLE WEFT_PREFIX FOR_USER) chooses the folder to install a plugin in.
function(weft_plugin_folder variable weft_prefix for_user)
  set(beside_weft "${weft_prefix}/lib/weft")
  # --prefix makes a cache entry. Without it, the prefix is the one that the project was configured with.
  if(DEFINED CACHE{CMAKE_INSTALL_PREFIX} OR NOT CMAKE_INSTALL_PREFIX STREQUAL "/usr/local")
    get_filename_component(folder "${CMAKE_INSTALL_PREFIX}/lib/weft" ABSOLUTE)
    set(${variable} "${folder}" PARENT_SCOPE)
    return()
  endif()

  execute_process(COMMAND test -w "${beside_weft}" RESULT_VARIABLE is_read_only)
  if(NOT for_user AND (NOT is_read_only OR NOT "$ENV{DESTDIR}" STREQUAL ""))
    set(${variable} "${beside_weft}" PARENT_SCOPE)
  elseif("$ENV{XDG_DATA_HOME}" MATCHES "^/")
    set(${variable} "$ENV{XDG_DATA_HOME}/weft/plugins" PARENT_SCOPE)
  elseif("$ENV{HOME}" MATCHES "^/")
    set(${variable} "$ENV{HOME}/.local/share/weft/plugins" PARENT_SCOPE)
  else()
    message(FATAL_ERROR "There is no folder for the user's plugins; set XDG_DATA_HOME, or give --prefix")
  endif()
endfunction()
