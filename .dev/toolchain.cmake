# ccache, mold and a precompiled header. Only Weft's own build includes this file; a project that
# fetches Weft makes its own choices. A launcher or a linker that the user names is kept.

find_program(CCACHE ccache)
if(CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(sloppiness CCACHE_SLOPPINESS=include_file_ctime,include_file_mtime,pch_defines,time_macros)
  # These settings leave the clone's path out of ccache's keys, so that all clones share one cache.
  set(settings CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${sloppiness})
  list(APPEND settings GLIBC_TUNABLES=glibc.malloc.hugetlb=1) # Huge pages make a compiler 5% faster.
  add_compile_options(-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=) # For __FILE__ and debug information.
  foreach(language C CXX)
    set(CMAKE_${language}_COMPILER_LAUNCHER env ${settings} ${CCACHE})
  endforeach()
  # Depend mode skips the preprocessor, which a GPU compiler would run once for each of its passes.
  foreach(language CUDA HIP)
    set(CMAKE_${language}_COMPILER_LAUNCHER env ${settings} CCACHE_DEPEND=1 ${CCACHE})
  endforeach()

  # The environment for tests that build other projects, in folders that mktemp makes.
  set(temporary_folder /tmp)
  if(DEFINED ENV{TMPDIR})
    set(temporary_folder $ENV{TMPDIR})
  endif()
  set(WEFT_CCACHE_ENVIRONMENT CCACHE_BASEDIR=${temporary_folder} CCACHE_DEPEND=1 ${sloppiness})
  foreach(language C CXX CUDA HIP)
    list(APPEND WEFT_CCACHE_ENVIRONMENT CMAKE_${language}_COMPILER_LAUNCHER=${CCACHE})
  endforeach()
endif()

# GCC collects no garbage below 512 MB, which saves a tenth of a large unit's time.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=524288>)

find_program(MOLD mold)
if(MOLD AND NOT CMAKE_EXE_LINKER_FLAGS MATCHES "-fuse-ld=" AND NOT DEFINED CMAKE_LINKER_TYPE)
  include(CheckLinkerFlag)
  check_linker_flag(CXX -fuse-ld=mold WEFT_CAN_USE_MOLD) # GCC has this flag from version 12.
  if(WEFT_CAN_USE_MOLD)
    add_link_options(-fuse-ld=mold)
  endif()
endif()

# The sanitizers' build and the lint parse the standard headers once, and not in each unit.
# CMake's own precompiled headers hold the clone's path, so ccache could share nothing that uses them.
# This one is the same file in every clone.
if(WEFT_PRECOMPILE_HEADERS AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  set(WEFT_PCH ${PROJECT_BINARY_DIR}/standard.pch)
  set(includes algorithm array bit charconv chrono cmath cstdint cstdio cstdlib cstring filesystem
    fstream functional limits map memory mutex numeric optional set span sstream string vector)
  list(TRANSFORM includes PREPEND "-include;")
  separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS}")
  add_custom_command(OUTPUT ${WEFT_PCH}
    COMMAND ${CMAKE_CXX_COMPILER} ${flags} -std=c++20 ${sanitize} ${includes} -fpch-instantiate-templates
      -Xclang -fno-pch-timestamp -MD -MF ${WEFT_PCH}.d -x c++-header /dev/null -o ${WEFT_PCH}
    DEPENDS ${CMAKE_CXX_COMPILER} DEPFILE ${WEFT_PCH}.d
    COMMENT "Precompiling the standard headers" VERBATIM)
  add_custom_target(weft_pch DEPENDS ${WEFT_PCH})
  # Clang would refuse it in targets that differ only in -O, -fPIC or -fopenmp.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:SHELL:-include-pch '${WEFT_PCH}' -Xclang -fno-validate-pch>")
endif()

# weft_finish_targets(FOLDER): the settings that every target in and below the folder needs.
function(weft_finish_targets folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  list(REMOVE_ITEM targets weft_pch)
  foreach(target ${targets})
    # Tells the lint that a unity build includes sources on purpose.
    set_property(TARGET ${target}
      PROPERTY UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
    if(TARGET weft_pch)
      add_dependencies(${target} weft_pch)
    endif()
  endforeach()
  get_directory_property(folders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(below ${folders})
    weft_finish_targets(${below})
  endforeach()
endfunction()
