#!/usr/bin/env bash
# fetch_content.sh [REPOSITORY]: builds the examples in a project that fetches Weft's last commit, with
# the optional dependencies hidden, and runs all four tools from that build.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
repository=$(cd "${1:-$here/../..}" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cat >CMakeLists.txt <<EOF
cmake_minimum_required(VERSION 3.24)
project(Stranger LANGUAGES C CXX)
include(FetchContent)
FetchContent_Declare(Weft GIT_REPOSITORY file://$repository GIT_TAG $(git -C "$repository" rev-parse HEAD) OVERRIDE_FIND_PACKAGE)
FetchContent_MakeAvailable(Weft)
foreach(example operation backend environment plain_c host every_backend heat files)
  add_subdirectory(\${weft_SOURCE_DIR}/sdk/examples/\${example} \${example})
endforeach()
EOF
cmake -S . -B build -DCMAKE_DISABLE_FIND_PACKAGE_{CUDAToolkit,MPI}=ON -DUSE_HIP=OFF \
  -D{openvdb,assimp,sndfile}_LIBRARY=NOTFOUND \
  -D{openvdb,assimp,sndfile}_INCLUDE_DIR=OFF | grep -E 'Backend|Family|Codec'
# Weft's own build chooses ccache and mold. A project that fetches Weft must not get them unasked.
if grep -E '^(CCACHE|MOLD):' build/CMakeCache.txt; then exit 1; fi
cmake --build build --parallel "$(nproc)" >/dev/null
WEFT_PLUGIN_PATH=$PWD/build/backend build/host/host threads
weft=$PWD/build/_deps/weft-build/bin/weft
"$weft" check build/operation/libbackend_posterize.so | tail -n 1
"$weft" blur --plugin build/every_backend -i build/_deps/weft-src/configs/images/cat.jpg -o blurred.png
PATH=/nowhere "$BASH" "$here/four_tools.sh" "$weft" "$PWD/build/_deps/weft-src/configs"
