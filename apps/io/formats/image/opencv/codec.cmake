include(${CMAKE_CURRENT_LIST_DIR}/opencv.cmake)
find_library(OpenCV_imgcodecs_LIBRARY opencv_imgcodecs)
if(SKBUILD AND NOT OpenCV_imgcodecs_LIBRARY) # Too large to ask of everyone who installs with pip.
  return()
endif()
weft_find_opencv(core imgcodecs)
add_codec(opencv OpenCV::core OpenCV::imgcodecs)
