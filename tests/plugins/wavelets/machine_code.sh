#!/usr/bin/env bash
# machine_code.sh LIBRARY FAMILY [PYPI_FOLDER]: disassembles the Haar kernels of a wavelets library,
# and checks for each architecture what plugins/wavelets/gpu/haar.cuh says of them.
# The test is reported as skipped where there is no disassembler.
set -euo pipefail
library=$1 family=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

skip() {
  echo "Skipped: $1 was not found."
  exit 77
}

# Both of these print "kernel ARCHITECTURE NAME", and then a line for each instruction of interest:
# "load BYTES" or "store BYTES" for global memory, "barrier", "local" or "fma".

instructions_cuda() {
  local kernels
  kernels=$(cuobjdump --list-text "$library" | grep -oE '_Z\w*_haar\w*' | sort -u | paste -sd ,)
  cuobjdump --dump-sass --function "$kernels" "$library" | awk '
    $1 == "arch" { architecture = $3 }
    $1 == "Function" { print "kernel", architecture, $3 }
    { operation = $2 ~ /^@/ ? $3 : $2; bytes = operation ~ /\.128/ ? 16 : operation ~ /\.64/ ? 8 : 4 }
    operation ~ /^LDG\./ { print "load", bytes }
    operation ~ /^STG\./ { print "store", bytes }
    operation ~ /^BAR/ { print "barrier" }
    operation ~ /^(LDL|STL)/ { print "local" }
    operation ~ /^[FD]FMA/ { print "fma" }'
}

instructions_hip() {
  local target
  objcopy -O binary --only-section=.hip_fatbin "$library" "$scratch/bundle"
  for target in $("$bundler" --list --type=o --input="$scratch/bundle" | grep amdgcn); do
    "$bundler" --unbundle --type=o --input="$scratch/bundle" --targets="$target" --output="$scratch/code"
    "$objdump" --disassemble "$scratch/code" | awk -v architecture="${target##*--}" '
      $2 ~ /^<_Z.*>:$/ { is_haar = $2 ~ /_haar/; if (is_haar) print "kernel", architecture, $2 }
      !is_haar { next }
      { bytes = $1 ~ /(x4|b128)$/ ? 16 : $1 ~ /(x3|b96)$/ ? 12 : $1 ~ /(x2|b64)$/ ? 8 : 4 }
      $1 ~ /^global_load/ { print "load", bytes }
      $1 ~ /^global_store/ { print "store", bytes }
      $1 ~ /^s_barrier/ { print "barrier" }
      $1 ~ /^(scratch|buffer)_(load|store)/ { print "local" }
      $1 ~ /^v_(pk_)?fmac?_f/ { print "fma" }'
  done
}

if [[ $family == cuda ]]; then
  # The toolkit's own programs come first. cuobjdump runs nvdisasm.
  for folder in "$(dirname "$(readlink -f "$(command -v nvcc || echo .)")")" \
    "${3:-}"/lib/python*/site-packages/nvidia/*/bin; do
    PATH+=:$folder
  done
  for program in cuobjdump nvdisasm; do command -v $program >/dev/null || skip $program; done
else
  # These must be of the LLVM that hipcc uses. Debian gives its programs the version as a suffix.
  folder=$(HIP_PLATFORM=amd hipcc --version 2>/dev/null | sed -n 's/^InstalledDir: //p') || true
  version=$(HIP_PLATFORM=amd hipcc --version 2>/dev/null | sed -nE 's/.*clang version ([0-9]+).*/\1/p') || true
  find_llvm() { command -v "$folder/$1-$version" || command -v "$folder/$1"; }
  objdump=$(find_llvm llvm-objdump) || skip llvm-objdump
  bundler=$(find_llvm clang-offload-bundler) || skip clang-offload-bundler
fi

# A thread moves four rows of four samples, and six pairs of the finest details.
"instructions_$family" | awk '
  function expect(holds, claim) {
    if (holds) return
    print "  FAILED: " claim
    ++failures
  }
  function expect_words(direction, groups, bytes,    word, wanted) {
    word = bytes < 16 ? bytes : 16
    wanted = groups * bytes / word
    expect(count[direction, word] >= wanted,
           wanted " " direction "s of " word " bytes; it has " count[direction, word] + 0)
  }
  function judge(    is_analysis, bytes) {
    is_analysis = kernel ~ /analyse/
    bytes = kernel ~ /haarId/ ? 8 : 4
    print architecture, is_analysis ? "analysis" : "synthesis", "of float" 8 * bytes
    expect_words(is_analysis ? "load" : "store", 4, 4 * bytes)
    expect_words(is_analysis ? "store" : "load", 6, 2 * bytes)
    expect(!late_loads, "no load after the first barrier; it has " late_loads)
    expect(!count["local", ""], "all its arrays in registers")
    expect(!count["fma", ""], "no fused multiply-add, which would round unlike the CPU")
    ++kernels[architecture]
  }
  $1 == "kernel" {
    if (kernel) judge()
    architecture = $2; kernel = $3; late_loads = 0; split("", count)
    next
  }
  { ++count[$1, $2] }
  $1 == "load" && count["barrier", ""] { ++late_loads }
  END {
    if (kernel) judge(); else expect(0, "the library has Haar kernels")
    for (architecture in kernels) expect(kernels[architecture] == 4, "four kernels for " architecture)
    exit failures > 0
  }'
