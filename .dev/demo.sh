# `./run demo`: shows one picture as soon as it can, and then builds and runs the rest.
# shellcheck shell=bash

# The family of each GPU that this machine has a driver for.
gpu_families_here() {
  if [[ -e /dev/nvidiactl ]]; then echo cuda; fi
  if [[ -e /dev/kfd ]]; then echo hip; fi
}

show_first_picture() {
  compile build weft backend_{serial,omp} operations_poisson_cpu
  # The default could be a GPU whose libraries, from an earlier build, are not up to date yet.
  build/bin/weft run configs/poisson.toml -b "$(has_target build backend_omp && echo omp || echo serial)"
  cp .dev/demo.html out/index.html
  printf '\n%s\n%s\n\n' "The first picture is out/poisson.png." \
    "Open out/index.html in a browser. It fills up while the other tools are built and run."
}

build_the_rest() {
  local family targets=(weft_fpie_programs weft-check weft-bench-gpu weft_codecs backend_{gym,mpi})
  for family in cpu $(gpu_families_here); do
    mapfile -t -O "${#targets[@]}" targets < <(echo "backend_$family" && plugins_of "$family")
  done
  compile build "${targets[@]}"
}

run_configs() {
  local config
  for config in configs/{,edits/,basics/}*.toml; do
    if grep -q '^mesh *=' "$config" && ! has_target build weft_assimp; then
      echo "Going on without $config, whose mesh needs Assimp." >&2
    elif grep -q '\.mp4"' "$config" && ! has_target build weft_avformat; then
      echo "Going on without $config, whose video needs FFmpeg's libraries." >&2
    elif [[ $config != configs/poisson.toml ]]; then
      build/bin/weft run "$config"
    fi
  done
}

demo() {
  configure_programs
  show_first_picture
  build_the_rest
  run_configs
  local python family config
  python=$(gym_python)
  if [[ -n $python ]]; then
    WEFT_PYTHON=$python build/bin/weft ppo -e gym:CartPole-v1 --target-return 475 -o out/gym
    for config in configs/atari/{pong,replay}.toml; do WEFT_PYTHON=$python build/bin/weft run "$config"; done
  fi

  printf '\n%s\n' "Open out/index.html in a browser."
  if [[ -n $python ]]; then printf 'For gym: and atari: environments, first run: export WEFT_PYTHON=%q\n' "$python"; fi
  for family in cuda hip; do
    if has_target build "backend_$family" && [[ $(gpu_families_here) != *$family* ]]; then
      echo "This machine has no GPU for $family, so that backend was skipped. ./run build builds it."
    fi
  done
}
