# weft_find_opencv(MODULE...) defines OpenCV::MODULE for each.
#
# Debian ships OpenCV's own CMake package only with libopencv-dev, which pulls in every module and
# a gigabyte of their dependencies. The few modules that Weft uses are found directly.
function(weft_find_opencv)
  find_path(OpenCV_INCLUDE_DIR opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
  foreach(module ${ARGN})
    find_library(OpenCV_${module}_LIBRARY opencv_${module} REQUIRED)
    add_library(OpenCV::${module} UNKNOWN IMPORTED)
    set_target_properties(OpenCV::${module} PROPERTIES
      IMPORTED_LOCATION ${OpenCV_${module}_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${OpenCV_INCLUDE_DIR})
  endforeach()
endfunction()
