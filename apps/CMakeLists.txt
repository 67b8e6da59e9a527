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

weft_glob(sources fpie/*.cpp)
add_executable(weft-fpie ${sources})

foreach(program weft weft-fpie)
  target_link_libraries(${program} PRIVATE weft_app_support)
  add_dependencies(${program} weft_picture_codecs) # The other codec modules come with weft_backends.
endforeach()
foreach(target weft_app_support weft weft-fpie)
  weft_strict(${target})
  target_compile_options(${target} PRIVATE ${WEFT_LIGHT_OPTIMISATION})
endforeach()
install(TARGETS weft weft-fpie EXPORT WeftTargets DESTINATION bin)
install(FILES weft/completion.bash DESTINATION share/bash-completion/completions RENAME weft)
