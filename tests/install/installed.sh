#!/usr/bin/env bash
# installed.sh BUILD_FOLDER: installs Weft, moves the tree, and uses it.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cmake --install "$1" --prefix "$scratch/first" >/dev/null
mv "$scratch/first" "$scratch/moved"
if grep -rIlwF -e "$1" -e "${here%/tests/install}" "$scratch/moved/lib/cmake"; then
  echo "These installed files point into the checkout" >&2
  exit 1
fi
"$here/use.sh" "$scratch/moved" "$1"
