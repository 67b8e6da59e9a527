# `./run test`, `sanitize`, `fuzz` and `bench`.
# shellcheck shell=bash

benchmark_targets=(weft-bench-{poisson,wavelets,flip,ppo,ranks,gpu})
script_packages=(PyWavelets==1.9.0 scikit-image==0.26.0 opencv-python-headless==5.1.0.95 astropy==8.0.3 tifffile)

# build_and_test PRESET [TOOL] [CTEST ARGUMENT]...
build_and_test() {
  local preset=$1 folder targets=(tests_all) selection=()
  shift
  folder=$(folder_of "$preset")
  configure_tests "$preset"
  if ! has_target "$folder" tests_all; then
    echo "The tests cannot be built; the lines above say why." >&2
    exit 1
  fi
  if [[ ${1:--} != -* ]]; then
    if [[ $1 == all ]] || ! has_target "$folder" "tests_$1"; then
      echo "There is no tool '$1'. The tools are: $(targets_of "$folder" | grep -vx tests_all | sed -n 's/^tests_//p' | xargs)" >&2
      exit 2
    fi
    targets=("tests_$1") selection=(--label-regex "^$1\$")
    shift
  elif [[ $preset == default ]]; then
    targets=(all "${benchmark_targets[@]}") # No test runs the benchmarks, but they must compile.
  fi
  compile "$folder" "${targets[@]}"
  ctest --preset "$preset" --parallel "$(nproc)" "${selection[@]}" "$@"
}

sanitize() {
  prefer_clang # It compiles instrumented code in less time than GCC.
  build_and_test sanitize "$@"
}

fuzz() {
  need "${build_packages[@]}" "${clang_packages[@]}"
  want "${optional_packages[@]}"
  CC=clang-22 CXX=clang++-22 configure fuzz
  compile build/fuzz weft-fuzz
  printf '%s\n' npy npz csv safetensors onnx checkpoint options image mesh sound |
    xargs -P "$(nproc)" -n 1 tests/fuzz/fuzz.sh build/fuzz "${1:-600}"
}

# Builds release 1.0 for CPUs, and prints the path of its program. It needs the clone's history.
build_first_release() {
  local folder=build/release-1.0 commit=bbe0c0cd8f825c6040cb0c9fd4fc190de8e0354c
  mkdir -p $folder/source && git archive $commit | tar -x -C $folder/source &&
    cmake -S $folder/source -B $folder -G Ninja -DUSE_{CUDA,HIP,MPI}=OFF -DWEFT_BUILD_TESTS=OFF >&2 &&
    cmake --build $folder --target weft backend_{omp,gym} >&2 && echo $folder/bin/weft
}

bench() {
  local threads=${1:-2} config sb3_python
  need time
  want blender
  configure_tests default
  compile build "${program_targets[@]}" "${benchmark_targets[@]}" weft_python weft_emulated
  PYTHONPATH=build/python "$(test_python)" tests/bench/python/package.py
  "$(from_pypi python "${script_packages[@]}")" tests/bench/commands/commands.py build/bin/weft
  python3 tests/bench/busy.py build/bin/weft
  python3 tests/bench/scaling.py build/bin/weft
  build/bin/weft-bench-poisson "$threads" "$(from_pypi fpie fpie==0.3.2)"
  PYTHONPATH=build/python "$(test_python)" tests/bench/python/editing.py "$threads"
  build/bin/weft-bench-wavelets "$threads" "$(from_pypi python "${script_packages[@]}")"
  PYTHONPATH=build/python "$(test_python)" tests/bench/python/denoising.py
  PYTHONPATH=build/python "$(from_pypi python pyfftw==0.15.1 PyWavelets==1.9.0)" tests/bench/python/continuous.py "$threads"
  build/bin/weft-bench-flip "$threads" "$(command -v blender || true)" out/bench
  sb3_python=$(from_pypi python stable-baselines3==2.9.2 box2d==2.3.10 pygame-ce==2.5.9 "${gym_packages[@]}")
  build/bin/weft-bench-ppo "$threads" "$sb3_python"
  "$sb3_python" tests/bench/python/learning.py build/bin/weft "$threads" "$(build_first_release || true)"
  PYTHONPATH=build/python "$(from_pypi python matplotlib "${gym_packages[@]}")" \
    tests/bench/atari.py build/bin/weft "$threads" "$sb3_python"
  build/bin/weft-bench-ranks "$threads"
  for config in configs/sweeps/*.toml; do build/bin/weft bench "$config"; done
  build/bin/weft-bench-gpu || (($? == 77)) # With no GPU, it says so and exits with 77.
}
