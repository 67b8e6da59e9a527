#!/usr/bin/env bash
# tutorial.sh BUILD_FOLDER: saves the files of docs/tutorial.md and runs its commands, as they are
# printed, in a folder that looks like a clone after `./run build`.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
ln -s "$1" build
ln -s "$root/configs" configs

# A block of `sh` is run. Any other block is saved under the name in its first line.
awk '
  /^```./ { language = substr($0, 4); is_first = 1; next }
  /^```$/ { if (language != "sh") print "END_OF_FILE"; language = ""; next }
  language != "" && language != "sh" && is_first {
    print "mkdir -p $(dirname " $2 ") && cat >" $2 " <<\"END_OF_FILE\""
  }
  language != "" { print; is_first = 0 }
' "$root/docs/tutorial.md" >commands.sh
bash -e commands.sh >log 2>&1 || { cat log && exit 1; }

cd out/tutorial
for file in blend.png splash/{preview.apng,mesh_0030.ply} pole/curve.svg pole.gif negative.png; do
  test -s "$file"
done
export WEFT_PLUGIN_PATH=$PWD/mine/build
printf 'P2 3 1 255 0 100 255\n' >in.pgm
"$1/bin/weft" invert -i in.pgm -o out.pgm -b serial
test "$(tail -c 3 out.pgm | od -An -tu1 | xargs)" = "255 155 0"
