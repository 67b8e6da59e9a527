# The server's source goes into the library, so that the plugin is one file. Python is needed only
# when it runs. The launcher comes first, and then each module's name and source.
weft_glob(modules server/*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${modules})
list(FILTER modules EXCLUDE REGEX "(launcher|__init__).py")
file(READ server/launcher.py source)
set(words "R\"python(${source})python\"")
foreach(module ${modules})
  cmake_path(GET module STEM name)
  file(READ ${module} source)
  string(APPEND words ",\n\"${name}\", R\"python(${source})python\"")
endforeach()
file(CONFIGURE OUTPUT server_sources.inc CONTENT "@words@\n" @ONLY)

weft_add_backend(gym channel.cpp gym.cpp worker.cpp)
ship(backend_gym)
target_link_libraries(backend_gym PRIVATE weft_tool_headers)
target_compile_options(backend_gym PRIVATE ${WEFT_LIGHT_OPTIMISATION})
target_include_directories(backend_gym PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
