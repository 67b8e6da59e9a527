# Configures, builds and tests with the presets in CMakePresets.json.
# shellcheck shell=bash

# What a user gets from `./run build`: the commands, and every plugin and codec.
program_targets=(weft weft_fpie_programs weft-check weft-bench-gpu weft_backends)

folder_of() { if [[ $1 == default ]]; then echo build; else echo "build/$1"; fi; }

# configure PRESET [CMAKE ARGUMENT]...
# Every command configures again, and so finds a compiler or a library that was installed since.
configure() {
  local cache generator="Unix Makefiles" choices=(-UWEFT_FAILED_TARGETS)
  cache=$(folder_of "$1")/CMakeCache.txt
  if [[ -f $cache ]]; then # CMake refuses to change the generator of a folder.
    generator=$(sed -n 's/^CMAKE_GENERATOR:INTERNAL=//p' "$cache")
  elif command -v ninja >/dev/null; then
    generator=Ninja
  fi
  if [[ -n ${CI:-} ]]; then choices+=(-DWEFT_WARNINGS_AS_ERRORS=ON); fi
  cmake --preset "$@" -G "$generator" "${choices[@]}"
}

# A new build folder leaves out the tests, so that their packages are not needed.
configure_programs() {
  install_for_programs
  if [[ -f build/CMakeCache.txt ]]; then configure default; else configure default -DWEFT_BUILD_TESTS=OFF; fi
}

# configure_with_python PRESET [CMAKE ARGUMENT]...: if the Python packages cannot be installed, the
# tests that need them are skipped.
configure_with_python() { configure "$@" -DWEFT_BUILD_PYTHON=ON -DPython_EXECUTABLE="$(test_python)"; }

# configure_tests PRESET
configure_tests() {
  install_for_tests
  configure_with_python "$1" -DWEFT_BUILD_TESTS=ON
  if has_target "$(folder_of "$1")" backend_cuda; then install_disassembler; fi
}

# targets_of FOLDER: prints the name of each target that the folder is configured to build.
targets_of() { sed 's|.*/||; s|\.dir$||' "$1/CMakeFiles/TargetDirectories.txt"; }

# has_target FOLDER TARGET
has_target() { [[ $2 == all ]] || grep -qxF "$2" <(targets_of "$1"); }

# compile FOLDER TARGET...: builds those of the targets that the folder has. An optional part that
# fails to build is left out, until the next time that the folder is configured. In CI it is an error.
compile() {
  local folder=$1 log=$1/build.log target targets failed left_out=""
  shift
  while true; do
    targets=()
    for target in "$@"; do if has_target "$folder" "$target"; then targets+=("$target"); fi; done
    cmake --build "$folder" --parallel "$(nproc)" --target "${targets[@]}" 2>&1 | tee "$log" && return
    # Ninja and Make name the target that failed in these two ways.
    failed=$(grep -E '^FAILED: |\*\*\* ' "$log" | grep -oFf "$folder/optional-targets.txt") || return 1
    failed=${failed%%$'\n'*}
    left_out+="$failed;"
    cmake -S . -B "$folder" -DWEFT_FAILED_TARGETS="$left_out" >/dev/null
    echo "Going on without $failed, which does not build: $(grep -m 1 -E 'error|fatal' "$log" | cut -c -200)" >&2
  done
}

build_programs() {
  configure_programs
  compile build "${program_targets[@]}"
}

# plugins_of FAMILY: prints the targets of the operations in plugins/ that are built for the family.
plugins_of() { sed -n "s|.*/build/plugins/.*/\(operations_.*_$1\)\.dir\$|\1|p" build/CMakeFiles/TargetDirectories.txt; }
