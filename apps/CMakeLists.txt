find_package(tomlplusplus 3.1 CONFIG REQUIRED)
find_package(nlohmann_json 3.9 CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(GIF 5 REQUIRED)
include(opencv.cmake)

# What the programs and the codec modules both use.
add_library(weft_format_support STATIC
  formats/array.cpp formats/samples.cpp formats/text.cpp formats/wav.cpp)
target_include_directories(weft_format_support PUBLIC .)
target_link_libraries(weft_format_support PUBLIC Weft::core)
set_target_properties(weft_format_support PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_library(weft_formats STATIC
  formats/access.cpp formats/printable.cpp formats/transient.cpp
  formats/attributes.cpp formats/chart.cpp
  formats/container/container.cpp formats/container/jpeg.cpp formats/container/tiff.cpp
  formats/csv/axes.cpp formats/csv/dialect.cpp formats/csv/read.cpp formats/csv/sheet.cpp formats/csv/signals.cpp
  formats/csv/table.cpp formats/csv/write.cpp
  formats/data_file.cpp formats/files.cpp formats/fits.cpp formats/image_array.cpp
  formats/image_file.cpp formats/mesh_file.cpp formats/modules.cpp formats/npy.cpp formats/npz.cpp
  formats/png.cpp formats/safetensors.cpp formats/video.cpp formats/zip.cpp)
target_compile_definitions(weft_formats PRIVATE ZLIB_CONST)
target_link_libraries(weft_formats PUBLIC weft_format_support
  PRIVATE nlohmann_json::nlohmann_json GIF::GIF ZLIB::ZLIB)

add_library(weft_app_support STATIC
  common/agreement.cpp common/console.cpp common/flags.cpp common/signals.cpp
  weft/config.cpp weft/file_flags.cpp weft/settings.cpp)
target_link_libraries(weft_app_support PUBLIC weft_formats
  PRIVATE Boost::program_options Threads::Threads tomlplusplus::tomlplusplus)

add_executable(weft
  weft/batch.cpp weft/collisions.cpp weft/completion.cpp weft/generated.cpp weft/help.cpp
  weft/inventory.cpp weft/job.cpp weft/json.cpp weft/main.cpp weft/named_files.cpp
  weft/picture_range.cpp weft/pipeline.cpp weft/ports.cpp weft/result.cpp weft/steps.cpp
  weft/sweep.cpp weft/sweep_results.cpp
  weft/folder/bake.cpp weft/folder/checkpoint.cpp weft/folder/folder.cpp weft/folder/folder_lock.cpp
  weft/folder/folder_owner.cpp weft/folder/frame_files.cpp weft/folder/frame_table.cpp
  weft/folder/resume.cpp weft/folder/run_files.cpp)
add_executable(Weft::weft ALIAS weft)
target_compile_definitions(weft PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(weft PRIVATE weft_app_support Threads::Threads ZLIB::ZLIB
  nlohmann_json::nlohmann_json)

add_executable(weft-fpie fpie/command.cpp fpie/main.cpp fpie/problem.cpp)
target_link_libraries(weft-fpie PRIVATE weft_app_support)

foreach(target weft_format_support weft_formats weft_app_support weft weft-fpie)
  weft_strict(${target})
endforeach()
install(TARGETS weft weft-fpie EXPORT WeftTargets DESTINATION bin)
install(FILES weft/completion.bash DESTINATION share/bash-completion/completions RENAME weft)

# add_codec(NAME LIBRARY...): a module that is loaded at run time, and so never linked.
function(add_codec name)
  add_library(weft_${name} MODULE formats/${name}_codec.cpp)
  target_link_libraries(weft_${name} PRIVATE weft_format_support ${ARGN})
  set_target_properties(weft_${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${WEFT_PLUGIN_DIR}/formats CXX_VISIBILITY_PRESET hidden)
  weft_strict(weft_${name})
  install(TARGETS weft_${name} DESTINATION lib/weft/formats)
  add_dependencies(weft weft_${name})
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

weft_find_opencv(core imgproc imgcodecs)
add_codec(opencv OpenCV::core OpenCV::imgproc OpenCV::imgcodecs ${CMAKE_DL_LIBS})
add_dependencies(weft-fpie weft_opencv)
add_optional_codec(cfitsio fitsio.h)
add_optional_codec(sndfile sndfile.h)
add_optional_codec(assimp assimp/Importer.hpp)
add_optional_codec(openvdb openvdb/openvdb.h tbb)
if(TARGET weft_openvdb)
  target_compile_options(weft_openvdb PRIVATE $<IF:$<BOOL:${WEFT_SANITIZE}>,-O0,-O1>) # Quicker to build.
  # The library shares its templates' static members with us, and crashes if ours are hidden.
  set_target_properties(weft_openvdb PROPERTIES CXX_VISIBILITY_PRESET default)
endif()
