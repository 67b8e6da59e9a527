#!/usr/bin/env bash
# no_gpu.sh WEFT BACKEND: what a user with no such GPU sees. Skipped where there is one.
set -uo pipefail
config=$(dirname "$0")/../../../configs/poisson.toml
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
doctor=$("$1" doctor)
if grep -E '^  (cuda|hip): usable' <<<"$doctor"; then exit 77; fi

message=$("$1" run "$config" -o "$scratch/o.png" -b "$2" 2>&1)
status=$?
set -ex
test $status = 1
grep "'$2' cannot run: no .* GPU" <<<"$message"
grep "^  $2: cannot run: no .* GPU" <<<"$doctor"
"$1" run "$config" -o "$scratch/o.png" | grep 'poisson on omp'
