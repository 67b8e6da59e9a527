find_package(tomlplusplus 3.1 CONFIG REQUIRED)
find_package(nlohmann_json 3.9 CONFIG REQUIRED)
include(opencv.cmake)

weft_find_opencv(core imgproc imgcodecs)
add_library(weft_opencv MODULE formats/opencv_codec.cpp)
target_include_directories(weft_opencv PRIVATE .)
target_link_libraries(weft_opencv PRIVATE
  weft_abi OpenCV::core OpenCV::imgproc OpenCV::imgcodecs ${CMAKE_DL_LIBS})
set_target_properties(weft_opencv PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${WEFT_PLUGIN_DIR}/formats CXX_VISIBILITY_PRESET hidden)

add_library(weft_app_support STATIC
  common/console.cpp common/flags.cpp
  formats/container.cpp formats/files.cpp formats/image_file.cpp
  weft/config.cpp weft/settings.cpp)
target_include_directories(weft_app_support PUBLIC .)
target_link_libraries(weft_app_support
  PUBLIC Weft::core PRIVATE Boost::program_options tomlplusplus::tomlplusplus)

add_executable(weft
  weft/help.cpp weft/inventory.cpp weft/job.cpp weft/json.cpp weft/main.cpp)
target_compile_definitions(weft PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(weft PRIVATE weft_app_support nlohmann_json::nlohmann_json)

add_executable(weft-fpie fpie/command.cpp fpie/main.cpp fpie/problem.cpp)
target_link_libraries(weft-fpie PRIVATE weft_app_support)

foreach(target weft_opencv weft_app_support weft weft-fpie)
  weft_strict(${target})
endforeach()
install(TARGETS weft weft-fpie EXPORT WeftTargets DESTINATION bin)
install(TARGETS weft_opencv DESTINATION lib/weft/formats)

# Loaded at run time, so never linked.
add_dependencies(weft weft_opencv)
add_dependencies(weft-fpie weft_opencv)
