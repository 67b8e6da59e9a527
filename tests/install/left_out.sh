#!/usr/bin/env bash
# left_out.sh: configuring goes on without the optional parts that cannot be built, and says why.
# They come back once their dependency is there.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
printf '#!/bin/sh\necho "clang: error: no device library" >&2\nexit 1\n' >"$scratch/hipcc"
chmod +x "$scratch/hipcc"

configure() {
  cmake -S "$root" -B "$scratch/build" -DHIPCC="$scratch/hipcc" -DHIP_RUNTIME=m -DUSE_MPI=OFF \
    -DROCPRIM_INCLUDE_DIR="$scratch" \
    -DCMAKE_CUDA_ARCHITECTURES=ampere -DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON -DWEFT_BUILD_TESTS=OFF \
    "$@" >"$scratch/log" 2>&1
}

set -x
configure -DWEFT_FAILED_TARGETS=backend_omp
grep "Backend serial: will be built" "$scratch/log"
grep "Backend omp: not built" "$scratch/log"
grep "Family cuda: not built" "$scratch/log"
grep "Family hip: not built: hipcc fails: 'error: no device library'" "$scratch/log"
grep "weft check: not built: no Eigen" "$scratch/log"

# CI must not lose a backend unnoticed.
if configure -DWEFT_WARNINGS_AS_ERRORS=ON; then exit 1; fi
grep "Family hip: cannot be built" "$scratch/log"

# A GPU compiler that is installed later is found by the next configuration.
has_hip_targets() { grep -q /operations_poisson_hip.dir "$scratch/build/CMakeFiles/TargetDirectories.txt"; }
configure -DWEFT_WARNINGS_AS_ERRORS=OFF -UHIPCC -DCMAKE_FIND_ROOT_PATH="$scratch/root" \
  -DCMAKE_FIND_ROOT_PATH_MODE_PROGRAM=ONLY
grep "Family hip: not built: no hipcc was found" "$scratch/log"
if has_hip_targets; then exit 1; fi
mkdir -p "$scratch/root/usr/bin"
printf '#!/bin/sh\n' >"$scratch/root/usr/bin/hipcc"
chmod +x "$scratch/root/usr/bin/hipcc"
cmake "$scratch/build" >"$scratch/log"
grep "Backend hip: will be built, for gfx90a gfx1030" "$scratch/log"
has_hip_targets
