# These are built with the programs, whether or not the tests are: they ship, and need no OpenCV.
find_package(Eigen3 CONFIG QUIET) # Asked for 3.3 or later, Eigen 5 says that it is not.
set(absent "")
if(NOT Eigen3_FOUND OR Eigen3_VERSION VERSION_LESS 3.3)
  set(absent "no Eigen 3.3 or later was found (install libeigen3-dev)")
endif()
weft_optional(weft_reference "weft check" "${absent}" "")
if(NOT can_build)
  return()
endif()

add_library(weft_reference STATIC
  ../oracles/liquid.cpp ../oracles/shots.cpp ../oracles/poisson.cpp ../oracles/ppo.cpp ../oracles/wavelet.cpp
  ../support/array.cpp ../support/blend.cpp ../support/liquid.cpp ../support/meshes.cpp ../support/masks.cpp ../support/process.cpp
  ../support/raster.cpp ../support/wavelet_trial.cpp)
target_include_directories(weft_reference PUBLIC ..)
target_link_libraries(weft_reference PUBLIC Weft::core PRIVATE Eigen3::Eigen)

add_executable(weft-check
  environments.cpp executor.cpp flip.cpp generic.cpp main.cpp poisson.cpp ppo.cpp wavelet.cpp)
target_link_libraries(weft-check PRIVATE weft_reference weft_app_support)
install(TARGETS weft-check DESTINATION bin)

add_executable(weft-bench-gpu ../bench/gpu.cpp)
target_link_libraries(weft-bench-gpu PRIVATE weft_reference)

# Optimising these further takes longer than it saves.
target_compile_options(weft_reference PRIVATE -O1)
foreach(target weft-check weft-bench-gpu)
  target_compile_options(${target} PRIVATE -O0)
endforeach()
