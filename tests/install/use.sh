#!/usr/bin/env bash
# use.sh PREFIX [BUILD_FOLDER]: runs the four tools of an installed Weft, and builds and runs each
# example against it. With the folder of a build that has the tests, it also uses that one's emulator.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
images=$1/share/weft/configs/images
emulator=${2:+$2/tests}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
ln -s "$1" weft
export XDG_DATA_HOME=$scratch/data
python3 "$here/links.py" "$1"
if find weft/ | grep -i emulat; then exit 1; fi
"$here/four_tools.sh" weft/bin/weft weft/share/weft/configs

# The walk-through in the manual, as it is printed.
mkdir walk
block() { awk -v fence="\`\`\`$1" '$0 == fence { on = 1; next } /^```/ { on = 0 } on' "$images/../../docs/plugins.md"; }
block cpp >walk/mirror.cpp
block cmake >walk/CMakeLists.txt

# build EXAMPLE [CMAKE ARGUMENT]...
build() {
  [[ -d $1 ]] || cp -r "weft/share/weft/examples/$1" .
  cmake -S "$1" -B "$1/build" -DCMAKE_PREFIX_PATH="$scratch/weft" "${@:2}" >"$1/log"
  cmake --build "$1/build" >>"$1/log"
}
# This one compiles every tool, so it is optimised only enough to run its checks.
build backend -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-Og &
slowest=$!
for example in operation environment plain_c host files walk; do build $example; done
emulated=${emulator:+-DCMAKE_PROJECT_INCLUDE=$emulator/emulator/family.cmake}
# The GPU compilers are slow, so they get only the larger of these two, for one architecture each.
build every_backend ${emulated:+"$emulated"} -DUSE_CUDA=OFF -DUSE_HIP=OFF
build heat ${emulated:+"$emulated"} -DCMAKE_CUDA_ARCHITECTURES=80-real -DCMAKE_HIP_ARCHITECTURES=gfx90a
wait $slowest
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

# A stranger's operation runs on every backend, a stranger's too. Each mean is of three samples here.
WEFT_PLUGIN_PATH+=:$scratch/every_backend/build${emulator:+:$emulator/emulated}
$weft check blur -b threads | tail -n 1
for backend in serial omp threads ${emulator:+emulated}; do
  $weft blur -b "$backend" -i in.pgm -o soft.pgm | grep "blur on $backend"
  test "$(tail -c 4 soft.pgm | od -An -tu1 | xargs)" = "33 100 185 237"
  $weft blur -b "$backend" -i "$images/cat-noisy.png" -o "soft-$backend.ppm" --radius 2
  cmp soft-serial.ppm "soft-$backend.ppm"
done
for family in cuda hip; do
  if [[ -e weft/lib/weft/libbackend_$family.so && -n $emulator ]]; then
    $weft doctor --plugin heat/build | grep "heat for $family: loads"
  fi
done

# A program that links Weft::io writes what the command writes.
files/build/blend "$images"/{cat,coffee}.jpg library.ppm "$images/eye-mask.png" 120,72 236,103
$weft run weft/share/weft/configs/poisson.toml -o command.ppm
cmp library.ppm command.ppm

unset WEFT_PLUGIN_PATH
"$here/heat.sh" "$scratch/weft/bin/weft" heat ${emulator:+"$emulator/emulated"}
"$here/plugin_folders.sh" "$1" heat
"$here/pkg_config.sh" "$1"
