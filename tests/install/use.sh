#!/usr/bin/env bash
# use.sh PREFIX: runs the four tools of an installed Weft, and builds and runs each example against it.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
images=$1/share/weft/configs/images
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
ln -s "$1" weft
if find weft/ | grep -i emulat; then exit 1; fi
"$here/four_tools.sh" weft/bin/weft weft/share/weft/configs

for example in operation backend environment plain_c host; do
  cp -r "weft/share/weft/examples/$example" .
  cmake -S $example -B $example/build -DCMAKE_PREFIX_PATH="$scratch/weft" >/dev/null
  cmake --build $example/build >/dev/null
done

# The walk-through in the manual, as it is printed.
mkdir walk
block() { awk -v fence="\`\`\`$1" '$0 == fence { on = 1; next } /^```/ { on = 0 } on' "$images/../../docs/plugins.md"; }
block cpp >walk/mirror.cpp
block cmake >walk/CMakeLists.txt
cmake -S walk -B walk/build -DCMAKE_PREFIX_PATH="$scratch/weft" >/dev/null
cmake --build walk/build >/dev/null
weft/bin/weft check walk/build/libbackend_mine.so | tail -n 1

export WEFT_PLUGIN_PATH=$scratch/operation/build:$scratch/backend/build:$scratch/plain_c/build:$scratch/environment/build
weft=weft/bin/weft
for backend in posterize threads negative docking; do $weft check $backend | tail -n 1; done
host/build/host threads

$weft posterize --help | grep -- --levels
printf 'P2 4 1 255 0 100 200 255\n' >in.pgm
printf 'operation = "posterize"\ninput = "in.pgm"\noutput = "few.pgm"\nlevels = 3\n' >job.toml
$weft run job.toml
$weft negative -i few.pgm -o negative.pgm
test "$(tail -c 4 negative.pgm | od -An -tu1 | xargs)" = "255 127 0 0"
$weft mirror --plugin walk/build -i in.pgm -o mirrored.pgm
test "$(tail -c 4 mirrored.pgm | od -An -tu1 | xargs)" = "255 200 100 0"

# Drifting scores about -8, and docking about 9.
$weft ppo --environment docking -o docked --target-return 7 --total-steps 1e6 2>&1 | tee docked.txt
if grep 'not reached' docked.txt; then exit 1; fi

for backend in threads serial; do
  $weft poisson -b $backend -s "$images/cat.jpg" -m "$images/eye-mask.png" -t "$images/coffee.jpg" \
    --from 120,72 --at 236,103 --method grid -n 30 -o $backend.ppm
done
cmp threads.ppm serial.ppm
