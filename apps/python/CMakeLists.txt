# The Python package. The build puts it together in python/, which can be named in PYTHONPATH, and
# the install component `python` is what goes into a wheel.
set(absent "")
find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT Python_FOUND)
  set(absent "it needs Python 3.10 or later, with its headers (install python3-dev)")
elseif(NOT nanobind_folder)
  set(absent "${Python_EXECUTABLE} has no nanobind")
endif()
if(absent AND SKBUILD)
  message(FATAL_ERROR " Weft cannot be built: ${absent}")
endif()
weft_optional(weft_native "Python package" "${absent}" "")
if(NOT can_build)
  return()
endif()
set(nanobind_DIR ${nanobind_folder})
find_package(nanobind CONFIG REQUIRED)

set(package ${PROJECT_BINARY_DIR}/python/weft)
weft_glob(sources native/*.cpp)
nanobind_add_module(weft_native STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN weft
  ${sources} ../common/fpie_backends.cpp)
set_target_properties(weft_native PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH "$ORIGIN/lib")
target_include_directories(weft_native PRIVATE ..)
target_link_libraries(weft_native PRIVATE weft_io_internals)
target_compile_definitions(weft_native PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
target_compile_options(weft_native PRIVATE ${WEFT_LIGHT_OPTIMISATION})
weft_strict(weft_native)

# The lint passes over nanobind's own source.
get_directory_property(libraries BUILDSYSTEM_TARGETS)
list(REMOVE_ITEM libraries weft_native)
set_target_properties(${libraries} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(${libraries} PRIVATE ${WEFT_LIGHT_OPTIMISATION})

add_custom_target(weft_python DEPENDS weft_native weft weft_fpie_programs weft_backends)

# In the build, links stand for the files that a wheel holds.
set(gym_server ${PROJECT_SOURCE_DIR}/plugins/environments/gym/server)
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.py weft/*)
list(FILTER entries EXCLUDE REGEX __pycache__)
foreach(entry ${entries})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${entry} ${package}/../${entry} SYMBOLIC)
endforeach()
file(CREATE_LINK ${gym_server} ${package}/_gym_server SYMBOLIC)
foreach(folder bin lib)
  file(CREATE_LINK ../../${folder} ${package}/${folder} SYMBOLIC)
endforeach()

set(component COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY weft DESTINATION . ${component} PATTERN __pycache__ EXCLUDE)
install(FILES weft_command.py DESTINATION . ${component})
install(DIRECTORY ${gym_server}/ DESTINATION weft/_gym_server ${component} PATTERN __pycache__ EXCLUDE)
install(TARGETS weft_native DESTINATION weft ${component})
foreach(program weft ${WEFT_FPIE_PROGRAMS})
  install(PROGRAMS $<TARGET_FILE:${program}> DESTINATION weft/bin ${component})
endforeach()
install(PROGRAMS $<TARGET_FILE:weft_core> $<TARGET_FILE:weft_io> DESTINATION weft/lib ${component})
install(DIRECTORY ${WEFT_PLUGIN_DIR} DESTINATION weft/lib USE_SOURCE_PERMISSIONS ${component})

# A plugin loads oneDNN by its name, so no tool that follows links would add it to a wheel.
option(WEFT_CARRY_ONEDNN "Put a copy of oneDNN into the Python package" OFF)
if(WEFT_CARRY_ONEDNN)
  file(REAL_PATH ${oneDNN_LIBRARY} onednn)
  string(REGEX MATCH "libdnnl\\.so\\.[0-9]+" name ${onednn})
  install(PROGRAMS ${onednn} RENAME ${name} DESTINATION weft/lib ${component})
endif()
