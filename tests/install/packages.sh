#!/usr/bin/env bash
# packages.sh [FOLDER]: unpacks what `./run package` has made, and runs use.sh on each package.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
packages=$(cd "${1:-$here/../../build}" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/tarball"
tar -xzf "$packages"/weft-*.tar.gz -C "$scratch/tarball" --strip-components 1
if ! dpkg-deb -f "$packages"/weft_*.deb Depends | grep -q libopencv-imgcodecs; then
  echo "The .deb does not ask for the libraries that it links" >&2
  exit 1
fi
dpkg-deb -x "$packages"/weft_*.deb "$scratch/deb"
for prefix in "$scratch"/{tarball,deb/usr}; do
  ls "$prefix"/{lib/libweft_io.so,libexec/weft-index,lib/weft/liboperations_poisson_cpu.index} >/dev/null
  "$here/use.sh" "$prefix"
done
