# The worker's source goes into the library, so that the plugin is one file. Python is needed only
# when it runs.
file(READ worker.py worker_source)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS worker.py)
file(CONFIGURE OUTPUT worker_source.inc CONTENT "R\"python(@worker_source@)python\"\n" @ONLY)

weft_add_backend(gym channel.cpp gym.cpp worker.cpp)
ship(backend_gym)
target_link_libraries(backend_gym PRIVATE weft_tool_headers)
target_compile_options(backend_gym PRIVATE ${WEFT_LIGHT_OPTIMISATION})
target_include_directories(backend_gym PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
