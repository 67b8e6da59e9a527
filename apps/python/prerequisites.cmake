# For pip: names every required package that is missing, in one line. docs/install.md lists them.
# A message that starts with a space is not wrapped.

# Before project(), which would fail with many lines.
function(weft_require_compiler)
  find_program(compiler NAMES c++ g++ clang++ NO_CACHE)
  if(NOT compiler AND NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX} AND NOT CMAKE_TOOLCHAIN_FILE)
    message(FATAL_ERROR " Weft needs a C++ compiler; on Debian or Ubuntu: sudo apt install g++")
  endif()
endfunction()

function(weft_require_packages)
  set(headers # Each with the Debian package that has it.
    boost/dll.hpp=libboost-dev toml++/toml.h=libtomlplusplus-dev nlohmann/json.hpp=nlohmann-json3-dev
    hwy/highway.h=libhwy-dev oneapi/dnnl/dnnl.h=libdnnl-dev zlib.h=zlib1g-dev gif_lib.h=libgif-dev
    zip.h=libzip-dev jpeglib.h=libjpeg-dev png.h=libpng-dev isa-l.h=libisal-dev tiffio.h=libtiff-dev
    libexif/exif-data.h=libexif-dev lcms2.h=liblcms2-dev fitsio.h=libcfitsio-dev nettle/sha2.h=nettle-dev)
  set(missing "")
  foreach(entry ${headers})
    string(REGEX MATCH "(.*)=(.*)" entry ${entry})
    unset(folder)
    find_path(folder ${CMAKE_MATCH_1} PATH_SUFFIXES cfitsio NO_CACHE)
    if(NOT folder)
      string(APPEND missing " ${CMAKE_MATCH_2}")
    endif()
  endforeach()
  find_package(Boost 1.74 CONFIG QUIET COMPONENTS program_options)
  if(NOT Boost_FOUND)
    string(APPEND missing " libboost-program-options-dev")
  endif()
  find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
  if(NOT Python_FOUND)
    string(APPEND missing " python3-dev")
  endif()
  if(missing)
    message(FATAL_ERROR " Weft needs packages that are missing; on Debian or Ubuntu: sudo apt install${missing}")
  endif()
endfunction()
