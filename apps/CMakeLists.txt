find_package(Threads REQUIRED)
add_subdirectory(io)

# What the programs share: flags, the console and signals.
weft_glob(sources common/*.cpp)
add_library(weft_app_support STATIC ${sources})
target_include_directories(weft_app_support PUBLIC .)
target_link_libraries(weft_app_support PUBLIC weft_io_internals
  PRIVATE Boost::program_options Threads::Threads)

weft_glob(sources weft/*.cpp)
add_executable(weft ${sources})
add_executable(Weft::weft ALIAS weft)
target_include_directories(weft PRIVATE weft)
target_compile_definitions(weft PRIVATE WEFT_VERSION="${PROJECT_VERSION}")

add_library(weft_fpie STATIC fpie/command.cpp fpie/problem.cpp fpie/program.cpp)
target_link_libraries(weft_fpie PUBLIC weft_app_support)
add_executable(weft-fpie fpie/picture_main.cpp)
add_executable(weft-fpie-video fpie/video_main.cpp)
set(fpie_programs weft-fpie weft-fpie-video)

find_package(X11 QUIET)
set(absent "")
if(NOT X11_FOUND)
  set(absent "Xlib was not found (install libx11-dev)")
endif()
weft_optional(weft-fpie-gui "weft-fpie-gui" "${absent}" "")
if(can_build)
  weft_glob(sources fpie/gui/*.cpp)
  add_executable(weft-fpie-gui ${sources})
  target_link_libraries(weft-fpie-gui PRIVATE X11::X11)
  list(APPEND fpie_programs weft-fpie-gui)
endif()
add_custom_target(weft_fpie_programs DEPENDS ${fpie_programs})
set(WEFT_FPIE_PROGRAMS ${fpie_programs} PARENT_SCOPE)

target_link_libraries(weft PRIVATE weft_app_support)
foreach(program ${fpie_programs})
  target_link_libraries(${program} PRIVATE weft_fpie)
endforeach()
foreach(program weft ${fpie_programs})
  add_dependencies(${program} weft_picture_codecs) # The other codec modules come with weft_backends.
endforeach()
foreach(target weft_app_support weft_fpie weft ${fpie_programs})
  weft_strict(${target})
  target_compile_options(${target} PRIVATE ${WEFT_LIGHT_OPTIMISATION})
endforeach()
install(TARGETS weft ${fpie_programs} EXPORT WeftTargets DESTINATION bin)
install(FILES weft/completion.bash DESTINATION share/bash-completion/completions RENAME weft)

# The manual pages come from the operations that have been built, and from no plugin of the user's.
if(NOT SKBUILD AND NOT CMAKE_CROSSCOMPILING)
  set(pages ${CMAKE_CURRENT_BINARY_DIR}/man1)
  install(CODE "execute_process(COMMAND [[${CMAKE_COMMAND}]] -E env --unset=WEFT_PLUGIN_PATH [[XDG_DATA_HOME=${pages}]]
    [[$<TARGET_FILE:weft>]] list --man [[${pages}]] OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)")
  install(DIRECTORY ${pages} DESTINATION share/man FILES_MATCHING PATTERN "*.1")
endif()
