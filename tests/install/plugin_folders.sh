#!/usr/bin/env bash
# plugin_folders.sh PREFIX EXAMPLE: installs the example `heat`, which is built in EXAMPLE/build, in
# each place that `cmake --install` can choose. It leaves the Weft in PREFIX as it was.
set -euo pipefail
prefix=$(cd "$1" && pwd -P)
cd "$2"
library=liboperations_heat_cpu
export XDG_DATA_HOME=$PWD/data

# is_in FOLDER: the last install has put the library and its index there, and nothing anywhere else.
is_in() {
  ls "$1/$library".{so,index} >/dev/null
  xargs -d '\n' -a build/install_manifest.txt dirname | sed "s|^|${DESTDIR:-}|" | xargs -d '\n' realpath | sort -u |
    diff - <(realpath "$1")
}
uses() { "$prefix/bin/weft" check heat -b serial --only descriptors | grep -F "Checking $1/$library.so"; }

cmake --install build --prefix elsewhere >/dev/null
is_in elsewhere/lib/weft
if "$prefix/bin/weft" heat --help 2>/dev/null; then exit 1; fi

(
  export DESTDIR=$PWD/staged
  cmake --install build >/dev/null
  is_in "$(dirname "$(find staged -path "*/lib/weft/$library.so")")"
)

cmake --install build >/dev/null
trap 'rm "$prefix"/lib/weft/liboperations_heat_*' EXIT
is_in "$prefix/lib/weft"
uses "$prefix/lib/weft"

# The user's folder comes before Weft's own, and after WEFT_PLUGIN_PATH.
cmake -B build -DWEFT_INSTALL_FOR_USER=ON >/dev/null
cmake --install build >/dev/null
is_in data/weft/plugins
uses "$PWD/data/weft/plugins"
WEFT_PLUGIN_PATH=$PWD/build uses "$PWD/build"

export HOME=$PWD/home XDG_DATA_HOME=
cmake --install build >/dev/null
is_in home/.local/share/weft/plugins
uses "$HOME/.local/share/weft/plugins"
