#!/usr/bin/env bash
# pkg_config.sh PREFIX: builds a host and a plugin against an installed Weft, without CMake.
set -euo pipefail
export PKG_CONFIG_PATH=$1/lib/pkgconfig
examples=$1/share/weft/examples
mkdir by-hand && cd by-hand

# build SOURCE PACKAGE [LINKER FLAG]...
build() {
  local flags
  read -ra flags <<<"$(pkg-config --cflags "$2")"
  ${CMAKE_CXX_COMPILER_LAUNCHER:-} c++ -std=c++20 "${flags[@]}" -c "$1" -o object.o
  read -ra flags <<<"$(pkg-config --libs "$2")"
  c++ object.o "${flags[@]}" "${@:3}"
}
build "$examples/host/host.cpp" weft -o host "-Wl,-rpath,$(pkg-config --variable=libdir weft)"
./host serial

build "$examples/every_backend/blur.cpp" weft-sdk -shared -o libblur.so
printf 'P2 4 1 255 0 100 200 255\n' >in.pgm
"$1/bin/weft" blur --plugin libblur.so -b serial -i in.pgm -o soft.pgm
test "$(tail -c 4 soft.pgm | od -An -tu1 | xargs)" = "33 100 185 237"
