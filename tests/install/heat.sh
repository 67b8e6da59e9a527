#!/usr/bin/env bash
# heat.sh WEFT EXAMPLE [EMULATOR_FOLDER]: checks the example `heat`, which is built in EXAMPLE/build.
set -euo pipefail
weft=$1
cd "$2"
export WEFT_PLUGIN_PATH=$PWD/build${3:+:$3}
(($(wc -l <heat.cpp) < 150))

"$weft" check build/liboperations_heat_cpu.so --config small.toml --config steady.toml | tee check.txt
tail -n 1 check.txt | grep -x '22 passed, 0 failed, 0 unsupported'
if [[ $# == 3 ]]; then grep 'heat: same result on each of its backends.*emulated' check.txt; fi

# A product of sines is an eigenvector of the grid's Laplacian, with the eigenvalue -lambda. With
# it as the source, n steps of length dt give (1 - (1 - dt lambda)^n) / lambda times the source.
shape='BEGIN { rows = 9; columns = 14; pi = atan2(0, -1); a = pi / (rows + 1); b = pi / (columns + 1)
               lambda = 4 - 2 * cos(a) - 2 * cos(b) }'
awk "$shape"' BEGIN { for (y = 1; y <= rows; ++y) for (x = 1; x <= columns; ++x)
  printf "%.17g%s", sin(a * y) * sin(b * x), x < columns ? "," : "\n" }' >sines.csv

# expect NPY_FILE STEPS TOLERANCE
expect() {
  tail -c $((9 * 14 * 8)) "$1" | od -An -v -tf8 -w8 | awk -v steps="$2" -v tolerance="$3" "$shape"'
    { y = int((NR - 1) / columns) + 1; x = (NR - 1) % columns + 1
      error = $1 - (1 - (1 - 0.2 * lambda) ^ steps) / lambda * sin(a * y) * sin(b * x)
      if (error * error < tolerance * tolerance) ++right }
    END { exit right != rows * columns }'
}
for backend in serial ${3:+emulated}; do
  "$weft" steady-heat -b "$backend" -i sines.csv -o steady.npy --tolerance 1e-9
  expect steady.npy 5000 1e-8
  "$weft" heat -b "$backend" -i sines.csv -o "$backend" --frames 2
  "$weft" heat -b "$backend" -i sines.csv -o "$backend" --frames 3 --resume | grep 'frames 3 to 3'
  expect "$backend/temperature_0001.npy" 25 1e-12
  expect "$backend/temperature_0003.npy" 75 1e-12
done
