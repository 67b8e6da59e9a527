#!/usr/bin/env bash
# with_python.sh PYTHON COMMAND...: runs a test that needs Gymnasium, or reports it as skipped.
set -euo pipefail
export WEFT_PYTHON=$1 PYTHONDONTWRITEBYTECODE=1
shift
if ! "$WEFT_PYTHON" -c 'import ale_py, cv2, gymnasium, safetensors'; then
  echo "Skipped: './run test' installs what is missing."
  exit 77
fi
exec "$@"
