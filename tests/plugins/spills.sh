#!/bin/sh
# spills.sh REPORT: fails if a GPU compiler's report shows a kernel that spills registers.
set -eu
counts=$(grep -oE '[0-9]+ bytes spill (stores|loads)|GPRs Spill: [0-9]+' "$1" | tr -cd '0-9\n')
echo "$(echo "$counts" | grep -c .) counts of spills in $1"
grep -q relax_tiles "$1"
test -n "$counts"
if echo "$counts" | grep -qvx 0; then
  grep -E 'Function|[1-9][0-9]* bytes spill|Spill: [1-9]' "$1" | grep -B1 -i spill
  exit 1
fi
