# Weft::io: file formats, and runs from files to files.
find_package(tomlplusplus 3.1 CONFIG REQUIRED)
find_package(nlohmann_json 3.9 CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_path(nettle_INCLUDE_DIR nettle/sha2.h REQUIRED)
find_library(nettle_LIBRARY nettle REQUIRED)

# The library is compiled as three units of about the same cost. Only the one that loops over
# samples is fully optimised, and a new format joins that one.
weft_glob(samples_sources samples/*.cpp image/*.cpp formats/*.cpp)
list(FILTER samples_sources EXCLUDE REGEX "(_codec|/codec/[^/]*)\\.cpp$")
weft_glob(files_sources files/*.cpp runs/options/*.cpp)
file(GLOB light_formats CONFIGURE_DEPENDS formats/*.cpp formats/json/*.cpp formats/svg/*.cpp)
list(APPEND files_sources ${light_formats})
weft_glob(runs_sources runs/*.cpp)
list(REMOVE_ITEM samples_sources ${files_sources})
list(REMOVE_ITEM runs_sources ${files_sources})

set(dependencies Threads::Threads ZLIB::ZLIB tomlplusplus::tomlplusplus ${nettle_LIBRARY})
set(objects "")
foreach(unit samples files runs) # The linker keeps the first copy of an inline function.
  add_library(weft_io_${unit} OBJECT ${${unit}_sources})
  target_include_directories(weft_io_${unit} PRIVATE . include)
  target_include_directories(weft_io_${unit} SYSTEM PRIVATE ${nettle_INCLUDE_DIR})
  target_link_libraries(weft_io_${unit} PRIVATE
    Weft::core Boost::headers nlohmann_json::nlohmann_json ${dependencies})
  target_compile_definitions(weft_io_${unit} PRIVATE ZLIB_CONST WEFT_VERSION="${PROJECT_VERSION}")
  # Calls within the library can then be inlined, as they are within a program.
  target_compile_options(weft_io_${unit} PRIVATE -fno-semantic-interposition)
  set_target_properties(weft_io_${unit} PROPERTIES
    POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON)
  weft_strict(weft_io_${unit})
  list(APPEND objects $<TARGET_OBJECTS:weft_io_${unit}>)
endforeach()
target_compile_options(weft_io_files PRIVATE ${WEFT_LIGHT_OPTIMISATION})
target_compile_options(weft_io_runs PRIVATE ${WEFT_LIGHT_OPTIMISATION})

add_library(weft_io SHARED ${objects})
add_library(Weft::io ALIAS weft_io)
set_target_properties(weft_io PROPERTIES EXPORT_NAME io SOVERSION 1)
target_include_directories(weft_io PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(weft_io PUBLIC Weft::core PRIVATE ${dependencies})
target_link_options(weft_io PRIVATE LINKER:-Bsymbolic-functions)
install(TARGETS weft_io EXPORT WeftTargets DESTINATION lib)
install(DIRECTORY include/ DESTINATION include)

# The library with its private headers, for Weft's own programs, codec modules and tests.
add_library(weft_io_internals INTERFACE)
target_include_directories(weft_io_internals INTERFACE .)
target_link_libraries(weft_io_internals INTERFACE Weft::io)

add_custom_target(weft_codecs) # Every codec module.
add_dependencies(weft_backends weft_codecs)
add_custom_target(weft_picture_codecs) # Those of the image formats.

# add_codec(NAME LIBRARY...): builds a module for CodecModule to load, from the caller's NAME_codec.cpp
# or the files in its folder codec/.
function(add_codec name)
  weft_glob(sources ${CMAKE_CURRENT_LIST_DIR}/${name}_codec.cpp ${CMAKE_CURRENT_LIST_DIR}/codec/*.cpp)
  add_library(weft_${name} MODULE ${sources})
  target_link_libraries(weft_${name} PRIVATE weft_io_internals ${ARGN})
  set_target_properties(weft_${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${WEFT_PLUGIN_DIR}/formats INSTALL_RPATH "$ORIGIN/../.."
    CXX_VISIBILITY_PRESET hidden)
  weft_strict(weft_${name})
  install(TARGETS weft_${name} DESTINATION lib/weft/formats)
  add_dependencies(weft_codecs weft_${name})
  if(CMAKE_CURRENT_LIST_DIR MATCHES "/io/(formats/)?image/")
    add_dependencies(weft_picture_codecs weft_${name})
  endif()
endfunction()

# add_required_codec(LIBRARY HEADER [LIBRARY THAT IT NEEDS]...)
function(add_required_codec name header)
  add_optional_codec(${ARGV})
  if(NOT TARGET weft_${name})
    message(SEND_ERROR "Weft needs the library ${name}; docs/install.md names its package")
  endif()
endfunction()

# add_optional_codec(LIBRARY HEADER [LIBRARY THAT IT NEEDS]...)
function(add_optional_codec name header)
  find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES ${name})
  foreach(library ${name} ${ARGN})
    find_library(${library}_LIBRARY ${library})
    list(APPEND libraries ${${library}_LIBRARY})
  endforeach()
  set(absent "")
  if(NOT ${name}_INCLUDE_DIR OR libraries MATCHES NOTFOUND)
    set(absent "its library was not found")
  endif()
  weft_optional(weft_${name} "Codec ${name}" "${absent}" "")
  if(can_build)
    add_codec(${name} ${libraries})
    target_include_directories(weft_${name} SYSTEM PRIVATE ${${name}_INCLUDE_DIR})
  endif()
endfunction()

set(WEFT_WITHOUT_FORMATS "" CACHE STRING "Folders of apps/io/formats whose codecs are left out, such as vdb")
weft_glob(codecs codec.cmake)
foreach(folder ${WEFT_WITHOUT_FORMATS})
  list(FILTER codecs EXCLUDE REGEX "/${folder}/codec.cmake$")
endforeach()
foreach(codec ${codecs})
  include(${codec})
endforeach()
