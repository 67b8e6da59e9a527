#!/usr/bin/env bash
# four_tools.sh PROGRAM CONFIGS: runs each tool briefly, into the working folder.
set -euo pipefail
"$1" run "$2/poisson.toml" -o blend.png
"$1" run "$2/denoise.toml" -o clean.png
"$1" run "$2/honey.toml" -o honey --frames 2
"$1" ppo -e cartpole -o pole --target-return 475
[[ -s blend.png && -s clean.png && -s honey/mesh_0002.ply && -s pole/policy.safetensors ]]
