# An optional part that cannot be built is left out, with one line that says why.

# `run` reads this list. When a target on it fails to build, it configures again with that target in
# WEFT_FAILED_TARGETS.
set(optional_targets_file ${PROJECT_BINARY_DIR}/optional-targets.txt)
file(WRITE ${optional_targets_file} "")

# weft_optional(TARGET TITLE ABSENT BROKEN) sets `can_build`. ABSENT says what was not found or not
# asked for, and BROKEN says why a dependency that was found does not work. Either may be empty. With
# WEFT_WARNINGS_AS_ERRORS a broken part is an error, so that it cannot drop out of CI unseen.
function(weft_optional target title absent broken)
  if(target IN_LIST WEFT_FAILED_TARGETS)
    set(broken "it fails to compile or link")
  endif()
  set(can_build OFF PARENT_SCOPE)
  if(NOT absent AND NOT broken)
    set(can_build ON PARENT_SCOPE)
    file(APPEND ${optional_targets_file} "${target}\n")
    return()
  endif()
  # Remove the library of an earlier build, which would otherwise still be loaded.
  file(REMOVE ${WEFT_PLUGIN_DIR}/lib${target}.so ${WEFT_PLUGIN_DIR}/lib${target}.index
    ${WEFT_PLUGIN_DIR}/formats/lib${target}.so)
  if(absent)
    message(STATUS "${title}: not built: ${absent}")
  elseif(WEFT_WARNINGS_AS_ERRORS)
    message(SEND_ERROR "${title}: cannot be built: ${broken}")
  else()
    message(STATUS "${title}: not built: ${broken}")
  endif()
endfunction()
