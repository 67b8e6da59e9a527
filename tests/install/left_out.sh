#!/usr/bin/env bash
# left_out.sh: configuring goes on without the optional parts that cannot be built, and says why.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
printf '#!/bin/sh\necho "clang: error: no device library" >&2\nexit 1\n' >"$scratch/hipcc"
chmod +x "$scratch/hipcc"

configure() {
  cmake -S "$root" -B "$scratch/build" -DHIPCC="$scratch/hipcc" -DHIP_RUNTIME=m -DUSE_MPI=OFF \
    -DCMAKE_CUDA_ARCHITECTURES=ampere -DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON "$@" >"$scratch/log" 2>&1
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
