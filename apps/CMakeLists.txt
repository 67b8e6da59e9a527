find_package(tomlplusplus 3.1 CONFIG REQUIRED)
find_package(nlohmann_json 3.9 CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(GIF 5 REQUIRED)
include(io/formats/image/opencv.cmake)

# What the programs and the codec modules both use.
add_library(weft_format_support STATIC
  io/samples/array.cpp io/samples/samples.cpp io/files/text.cpp io/formats/wav/wav.cpp)
target_include_directories(weft_format_support PUBLIC . io)
target_link_libraries(weft_format_support PUBLIC Weft::core)
set_target_properties(weft_format_support PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_library(weft_formats STATIC
  io/files/access.cpp io/files/printable.cpp io/files/transient.cpp
  io/formats/json/json.cpp io/formats/svg/chart.cpp
  io/formats/image/container/container.cpp io/formats/image/container/jpeg.cpp io/formats/image/container/tiff.cpp
  io/formats/csv/axes.cpp io/formats/csv/dialect.cpp io/formats/csv/read.cpp io/formats/csv/sheet.cpp io/formats/csv/signals.cpp
  io/formats/csv/table.cpp io/formats/csv/write.cpp
  io/formats/data_file.cpp io/files/files.cpp io/formats/fits/fits.cpp io/formats/image/image_array.cpp
  io/formats/image/image_file.cpp io/formats/mesh/mesh_file.cpp io/formats/modules.cpp io/formats/numpy/npy.cpp io/formats/numpy/npz.cpp
  io/formats/animation/png.cpp io/formats/safetensors/safetensors.cpp io/formats/animation/video.cpp io/formats/numpy/zip.cpp)
target_compile_definitions(weft_formats PRIVATE ZLIB_CONST)
target_link_libraries(weft_formats PUBLIC weft_format_support
  PRIVATE nlohmann_json::nlohmann_json GIF::GIF ZLIB::ZLIB)

add_library(weft_app_support STATIC
  io/runs/agreement.cpp common/console.cpp common/flags.cpp common/signals.cpp
  io/runs/options/config.cpp io/runs/options/file_flags.cpp io/runs/options/settings.cpp)
target_link_libraries(weft_app_support PUBLIC weft_formats
  PRIVATE Boost::program_options Threads::Threads tomlplusplus::tomlplusplus)

add_executable(weft
  io/runs/pipelines/batch.cpp io/runs/pipelines/collisions.cpp weft/completion.cpp weft/bench/generated.cpp weft/help.cpp
  weft/inventory.cpp io/runs/jobs/job.cpp weft/json.cpp weft/main.cpp io/runs/jobs/named_files.cpp
  io/runs/jobs/picture_range.cpp io/runs/pipelines/pipeline.cpp io/runs/jobs/ports.cpp io/runs/jobs/output_writer.cpp io/runs/pipelines/steps.cpp
  weft/bench/sweep.cpp weft/bench/sweep_results.cpp
  io/runs/folders/bake.cpp io/runs/checkpoints/checkpoint.cpp io/runs/folders/folder.cpp io/runs/folders/folder_lock.cpp
  io/runs/folders/folder_owner.cpp io/runs/folders/frame_files.cpp io/runs/folders/frame_table.cpp
  io/runs/checkpoints/resume.cpp io/runs/folders/run_files.cpp)
add_executable(Weft::weft ALIAS weft)
target_include_directories(weft PRIVATE weft)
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
  weft_glob(source io/formats/${name}_codec.cpp)
  add_library(weft_${name} MODULE ${source})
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
