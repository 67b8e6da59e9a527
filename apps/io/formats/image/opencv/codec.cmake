include(${CMAKE_CURRENT_LIST_DIR}/opencv.cmake)
weft_find_opencv(core imgcodecs)
add_codec(opencv OpenCV::core OpenCV::imgcodecs)
