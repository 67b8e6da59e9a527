#!/usr/bin/env bash
# fuzz.sh BUILD_FOLDER SECONDS PARSER: fuzzes one parser for so many seconds of a core. An input that
# breaks it is left in BUILD_FOLDER/found/PARSER. Once that is mended, keep it in tests/data/fuzz/PARSER.
set -euo pipefail
cd "$(dirname "$0")/../.."
build=$1 seconds=$2 parser=$3
case $parser in
  npy) seeds=(tests/data/arrays/*.npy) ;;
  npz) seeds=(tests/data/{arrays,wavelets}/*.npz) ;;
  safetensors | onnx) seeds=(tests/data/ppo/policy.safetensors) ;;
  checkpoint) seeds=(tests/data/*/checkpoint.safetensors) ;;
  sound) seeds=(tests/data/sound/ramp* tests/data/arrays/*.wav) ;;
  options) seeds=(configs/*.toml) ;;
  image) seeds=(tests/data/images/tiff/{,*/}*.tif) ;;
  *) seeds=() ;;
esac
mkdir -p "$build"/{corpus,found}/"$parser"
shopt -s nullglob
cp --backup=numbered "${seeds[@]}" tests/data/fuzz/"$parser"/* "$build/corpus/$parser"

# It is stopped by its time on a core, which a busy machine does not shorten.
ulimit -S -t "$seconds"
status=0
export WEFT_PARSER=$parser OMP_NUM_THREADS=1 ASAN_OPTIONS=allocator_may_return_null=1
export LSAN_OPTIONS=suppressions=tests/cmake/foreign_leaks.txt
{ # The shell's own remark on the signal belongs in the log too.
  "$build/bin/weft-fuzz" -max_len=16384 -timeout=120 -artifact_prefix="$build/found/$parser/" \
    "$build/corpus/$parser" || status=$?
} 2>"$build/$parser.log"
if ((status != 128 + $(kill -l XCPU))); then
  echo "$parser: a fault; see $build/$parser.log" >&2
  exit 1
fi
echo "$parser: no fault in $(grep -o '^#[0-9]*' "$build/$parser.log" | tail -n 1 | tr -d '#') inputs or more"
