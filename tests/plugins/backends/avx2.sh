#!/usr/bin/env bash
# avx2.sh WEFT: checks the AVX2 kernels on a processor that would choose AVX-512. On any other, the
# other tests already run them or they cannot run, so this test is reported as skipped.
set -euo pipefail
unset WEFT_SIMD
if [[ $("$1" doctor) != *"avx512 vectors"* ]]; then
  echo "Skipped: this processor has no wider vectors than AVX2."
  exit 77
fi
export WEFT_SIMD=avx2 ONEDNN_MAX_CPU_ISA=AVX2
"$1" doctor | grep "avx2 vectors"
exec "$1" check omp
