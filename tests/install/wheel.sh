#!/usr/bin/env bash
# wheel.sh [WHEEL]: installs what `./run wheel` has made into a new virtual environment, and runs the
# Python tests on it, beside PyTorch. The tests' own plugins and MPI's launcher come from `./run test`.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .dev/packages.sh
wheels=(build/weft_compute-*.whl)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
python3 -m venv "$scratch"
"$scratch/bin/pip" install --quiet "${1:-${wheels[0]}}"

# With nothing but NumPy, every library must come from the wheel or be a part of the C and C++ runtimes.
"$scratch/bin/weft" denoise -i configs/images/cat-noisy.png -o "$scratch/clean.tif"
"$scratch/bin/python" -c '
import weft
weft.ppo(environment="cartpole", total_steps=8192)
weft.read("configs/images/cat.jpg")
print(open("/proc/self/maps").read())' >"$scratch/maps"
grep -q "$scratch.*libdnnl" "$scratch/maps"
if grep -E '/lib(dnnl|gomp|jpeg|lcms|toml|weft)' "$scratch/maps" | grep -v "$scratch"; then exit 1; fi

"$scratch/bin/pip" install --quiet "${python_packages[@]}" torch array-api-compat
launcher=$(grep -m 1 -oP 'WEFT_MPIEXEC=\K[^"]*' build/tests/CTestTestfile.cmake)
PYTHONPATH='' WEFT_MPIEXEC=$launcher "$scratch/bin/python" -m pytest -q
