# `cmake --install` reads this file once everything is in place. The manual links to files of the
# source tree, most of which are installed under other paths, and some not at all.

# The prefix of a path in the source tree, and what takes its place in an installed tree.
set(weft_installed_paths
  "core/include/>include/" "sdk/include/>include/" "apps/io/include/>include/"
  "sdk/examples>share/weft/examples" "sdk/cmake>lib/cmake/Weft" "sdk/>include/weft-sdk/"
  "plugins/>include/weft-tools/")

# weft_relink(PAGE SOURCE_TREE INSTALLED_TREE) points the installed page's links at the installed
# files. A link to a file that is not installed becomes text, with its path in the source tree.
function(weft_relink page source_tree installed_tree)
  set(file "${installed_tree}/share/weft/${page}")
  get_filename_component(folder "${file}" DIRECTORY)
  get_filename_component(source_folder "${source_tree}/${page}" DIRECTORY)
  file(READ "${source_tree}/${page}" rest)
  set(text "")
  while(rest MATCHES "\\[([^][]*)\\]\\(([^()#: ]+)(#[^()]*)?\\)")
    set(link "${CMAKE_MATCH_0}")
    set(label "${CMAKE_MATCH_1}")
    set(target "${CMAKE_MATCH_2}")
    set(anchor "${CMAKE_MATCH_3}")
    string(FIND "${rest}" "${link}" start)
    string(LENGTH "${link}" length)
    string(SUBSTRING "${rest}" 0 ${start} before)
    math(EXPR end "${start} + ${length}")
    string(SUBSTRING "${rest}" ${end} -1 rest)

    # A link that is dead in the source tree too stays as it is, for the tests to find.
    get_filename_component(source "${source_folder}/${target}" ABSOLUTE)
    if(NOT EXISTS "${folder}/${target}" AND EXISTS "${source}")
      file(RELATIVE_PATH path "${source_tree}" "${source}")
      set(link "${label} (`${path}` in Weft's source)")
      foreach(pair ${weft_installed_paths})
        string(REPLACE ">" ";" pair "${pair}")
        list(GET pair 0 from)
        list(GET pair 1 to)
        if(path MATCHES "^${from}(.*)")
          set(installed "${installed_tree}/${to}${CMAKE_MATCH_1}")
          if(EXISTS "${installed}")
            file(RELATIVE_PATH target "${folder}" "${installed}")
            set(link "[${label}](${target}${anchor})")
          endif()
          break()
        endif()
      endforeach()
    endif()
    string(APPEND text "${before}${link}")
  endwhile()
  file(WRITE "${file}" "${text}${rest}")
endfunction()

function(weft_relink_manual source_tree)
  get_filename_component(installed_tree "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
  file(GLOB_RECURSE pages RELATIVE "${source_tree}" "${source_tree}/docs/*.md" "${source_tree}/configs/*.md")
  foreach(page README.md ${pages})
    weft_relink("${page}" "${source_tree}" "${installed_tree}")
  endforeach()
endfunction()
