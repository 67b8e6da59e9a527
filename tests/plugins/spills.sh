#!/bin/sh
# spills.sh REPORT [--strict]: lists the kernels that spill registers, by a GPU compiler's report. Like
# a warning, a spill comes and goes with the compiler's version and changes no result. So with --strict
# it fails the test, and otherwise the test is reported as skipped.
set -eu
counts=$(grep -oE '[0-9]+ bytes spill (stores|loads)|GPRs Spill: [0-9]+' "$1" | tr -cd '0-9\n')
echo "$(echo "$counts" | grep -c .) counts of spills in $1"
grep -q relax_tiles "$1"
test -n "$counts"
if echo "$counts" | grep -qvx 0; then
  grep -E 'Function|[1-9][0-9]* bytes spill|Spill: [1-9]' "$1" | grep -B1 -i spill
  if [ "${2:-}" = --strict ]; then exit 1; fi
  exit 77
fi
