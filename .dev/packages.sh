# The packages that Weft uses, and the functions that install them. docs/install.md says what each is for.
# shellcheck shell=bash

build_packages=(g++ cmake ninja-build libboost-dev libboost-program-options-dev libtomlplusplus-dev
  nlohmann-json3-dev libopencv-core-dev libopencv-imgcodecs-dev libhwy-dev libkissfft-dev
  libdnnl-dev zlib1g-dev libgif-dev libzip-dev libjpeg-dev libpng-dev libisal-dev libtiff-dev
  libexif-dev liblcms2-dev libcfitsio-dev nettle-dev)
optional_packages=(ccache mold libeigen3-dev libsndfile1-dev libassimp-dev libopenexr-dev
  libheif-dev libwebp-dev libflac-dev libtinygltf-dev libavformat-dev libswscale-dev libx11-dev
  python3-venv)
test_packages=(make libeigen3-dev doctest-dev libboost-context-dev libopencv-imgproc-dev libopencv-photo-dev
  python3-dev pkgconf)
optional_test_packages=(libopenvdb-dev libopenmpi-dev openmpi-bin ffmpeg xvfb xdotool blender)
hip_packages=(hipcc libamdhip64-dev librocprim-dev) # hipcc brings its device libraries, whose name varies.
clang_packages=(clang-22 libclang-rt-22-dev libomp-22-dev)
# Unlike earlier versions, clang-tidy 22 skips the system's headers, and so takes a third of the time.
lint_packages=(clang-format-19 clang-tidy-22 clang-22 libomp-22-dev shellcheck python3-venv)

gym_packages=(gymnasium==1.2.3 ale-py==0.12.1 opencv-python-headless==5.1.0.95 safetensors)
# To build, test and lint the Python package.
python_packages=(nanobind==3.1.0 pytest==9.2.0 mypy==1.18.2 PyWavelets==1.9.0 scikit-image==0.26.0 mpi4py==4.1.2
  onnxruntime==1.32.0 tensorboard==2.22.0 pygame-ce==2.5.9 "${gym_packages[@]}")
ruff_package=ruff==0.14.0
disassembler_packages=(nvidia-cuda-cuobjdump==13.4.92 nvidia-cuda-nvdisasm==13.4.92)

# Every clone shares this folder, as it shares ccache's.
cache_folder=${XDG_CACHE_HOME:-$HOME/.cache}/weft

# Prints those of the packages that are not installed, under their own name or one that provides it.
missing_of() {
  dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\n' | sed -n 's/^installed //p' |
    tr ' ,' '\n' | grep -vxFf - <(printf '%s\n' "$@" | sort -u)
}

# apt_install [OPTION]... PACKAGE...: on failure, leaves the reason in `apt_error`.
apt_install() {
  local as_root=() output
  if ((EUID != 0)); then
    apt_error="as root, run: apt-get install $*"
    command -v sudo >/dev/null || return 1
    as_root=(sudo)
  fi
  # One broken source need not stop the install.
  [[ -n ${is_updated:-} ]] || "${as_root[@]}" apt-get update -qq || true
  is_updated=yes
  output=$("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "$@" 2>&1) && return
  apt_error=$(grep -m 1 '^E: ' <<<"$output" || tail -n 1 <<<"$output")
  return 1
}

# need PACKAGE...: installs those that are missing, or exits. Without apt it only names them.
need() {
  if ! command -v apt-get >/dev/null; then
    echo "If what follows fails, install your system's equivalents of these Debian packages: $*" >&2
    return
  fi
  local missing
  mapfile -t missing < <(missing_of "$@")
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  apt_install "${missing[@]}" && return
  echo "They cannot be installed: $apt_error" >&2
  exit 1
}

# want PACKAGE...: installs optional packages. It skips one that fails, or that would remove another.
want() {
  command -v apt-get >/dev/null || return 0
  local package missing
  mapfile -t missing < <(missing_of "$@")
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  apt_install --no-remove "${missing[@]}" && return
  for package in "${missing[@]}"; do
    apt_install --no-remove "$package" || echo "Going on without $package: $apt_error" >&2
  done
}

install_for_programs() {
  need "${build_packages[@]}"
  want "${optional_packages[@]}"
}

install_for_tests() {
  need "${build_packages[@]}" "${test_packages[@]}"
  want "${optional_packages[@]}" "${optional_test_packages[@]}"
}

install_for_lint() {
  install_for_tests
  need "${lint_packages[@]}"
}

install_for_hip() { need "${hip_packages[@]}"; }

install_for_ci() {
  install_for_lint
  install_for_hip
  want "${clang_packages[@]}"
}

# Makes Clang the compiler of the build folders that are configured from now on, if it can be installed.
prefer_clang() {
  want "${clang_packages[@]}"
  command -v clang++-22 >/dev/null || return 0
  if command -v apt-get >/dev/null && missing_of "${clang_packages[@]}" >/dev/null; then return; fi
  export CC=clang-22 CXX=clang++-22
}

# from_pypi PROGRAM PACKAGE...: installs the packages in a virtual environment in the cache, links
# build/pypi/FIRST_PACKAGE to it, and prints the program's path there. Prints nothing on failure.
from_pypi() (
  local program=$1 name=${2%%=*} key environment output
  shift
  key=$({ echo "$@" && python3 -c 'import sys; print(sys.executable, sys.version)'; } 2>&1 | sha256sum) || true
  environment=$cache_folder/python/$name-${key:0:12}
  mkdir -p "$cache_folder/python" build/pypi
  exec 8>"$environment.lock" # Another command may be installing the same packages.
  flock 8
  if [[ ! -e $environment/installed ]]; then
    if ! output=$({ python3 -m venv --clear "$environment" && "$environment/bin/pip" install --quiet "$@"; } 2>&1); then
      echo "Going on without $*: $(grep -m 1 '^ERROR' <<<"$output" || head -n 1 <<<"$output")" >&2
      return
    fi
    touch "$environment/installed"
  fi
  if [[ $(readlink "build/pypi/$name") != "$environment" ]]; then
    rm -rf "build/pypi/$name"
    ln -s "$environment" "build/pypi/$name"
  fi
  echo "$PWD/build/pypi/$name/bin/$program"
)

gym_python() { from_pypi python "${gym_packages[@]}"; }
test_python() { from_pypi python "${python_packages[@]}"; }

# A test reads the machine code of CUDA kernels. Not every toolkit has the programs for that.
install_disassembler() {
  local nvcc
  nvcc=$(command -v nvcc) || return 0
  [[ -x $(dirname "$(readlink -f "$nvcc")")/nvdisasm ]] || from_pypi python "${disassembler_packages[@]}" >/dev/null
}

ruff() {
  local program
  program=$(from_pypi ruff "$ruff_package")
  "${program:?ruff could not be installed}" "$@" --quiet --no-cache
}
