#!/bin/sh
# spills.sh FOLDER FAMILY [--strict]: lists the kernels that spill registers, by the GPU compiler's
# reports in FOLDER. The backend's kernels are the vendor's, and are left out.
# Like a warning, a spill comes and goes with the compiler's version and changes no
# result. So with --strict it fails the test, and otherwise the test is reported as skipped.
set -eu
reports=$(find "$1" -name "operations_*_$2-report.txt" -exec cat {} +)
counts=$(echo "$reports" | grep -oE '[0-9]+ bytes spill (stores|loads)|GPRs Spill: [0-9]+' | tr -cd '0-9\n')
echo "$(echo "$counts" | grep -c .) counts of spills for $2"
echo "$reports" | grep -q relax_tiles
test -n "$counts"
if echo "$counts" | grep -qvx 0; then
  echo "$reports" | grep -E 'Function|[1-9][0-9]* bytes spill|Spill: [1-9]' | grep -B1 -i spill
  if [ "${3:-}" = --strict ]; then exit 1; fi
  exit 77
fi
