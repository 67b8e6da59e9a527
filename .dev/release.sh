# `./run package` and `./run gpu-kit`.
# shellcheck shell=bash

# debian_dependencies FILE...: prints the packages whose libraries the files link, as in a control file.
debian_dependencies() {
  local lib=$PWD/build/lib scratch=build/shlibdeps
  mkdir -p $scratch/debian
  touch $scratch/debian/control
  (cd $scratch && dpkg-shlibdeps -O --ignore-missing-info -l"$lib" "$@" 2>log) | sed 's/^shlibs:Depends=//' ||
    { cat $scratch/log >&2 && return 1; }
}

# The .deb does not depend on a library that only an optional backend or codec links.
package() {
  need dpkg-dev
  want libopenvdb-dev
  build_programs
  cpack --config build/CPackConfig.cmake -B build -G TGZ
  command -v dpkg-shlibdeps >/dev/null || return 0
  local plugins=$PWD/build/lib/weft onednn depends recommends
  onednn=$(dpkg-query -W -f '${Depends}' libdnnl-dev | cut -d ' ' -f 1) # It is loaded, and not linked.
  shopt -s nullglob
  depends=$(debian_dependencies "$PWD"/build/{bin/weft{,-fpie},lib/libweft{,_io}.so} \
    "$plugins"/{libbackend_omp*.so,liboperations_*_cpu.so,formats/libweft_{jpeg,png,tiff,exif,lcms2,zip,cfitsio,gif,opencv}.so})
  recommends=$(debian_dependencies "$plugins"/formats/*.so)
  cpack --config build/CPackConfig.cmake -B build -G DEB \
    -D CPACK_DEBIAN_PACKAGE_DEPENDS="$onednn, $depends" -D CPACK_DEBIAN_PACKAGE_RECOMMENDS="$recommends" \
    -D CPACK_DEBIAN_PACKAGE_SUGGESTS="openmpi-bin, python3, g++, cmake"
}

gpu_kit() {
  local kit=build/gpu-kit programs=(weft weft-check weft-bench-gpu) plugins target
  configure_programs
  mapfile -t plugins < <(targets_of build | grep -xE 'backend_(serial|omp|cuda)|operations_.*_(cpu|cuda)')
  if has_target build backend_cuda; then compile build "${programs[@]}" "${plugins[@]}"; fi
  if ! has_target build backend_cuda || ! has_target build weft-check; then
    echo "The kit needs the CUDA backend and weft check; the lines above say why one is not built." >&2
    exit 1
  fi
  rm -rf $kit
  mkdir -p $kit/bin $kit/lib/weft
  cp "${programs[@]/#/build/bin/}" $kit/bin
  for target in "${plugins[@]}"; do cp "build/lib/weft/lib$target".* $kit/lib/weft; done # With its index.
  # The kit gets every library that these files need, except the parts of the C library.
  ldd "${programs[@]/#/build/bin/}" $kit/lib/weft/*.so |
    awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|rt|pthread)\.so/ { print $3 }' | sort -u |
    xargs cp -L -t $kit/lib
  strip --strip-unneeded $kit/bin/* $kit/lib/libweft* $kit/lib/weft/*.so
  echo "Copy $kit ($(du -sm $kit | cut -f1) MB), and run there: bin/weft check cuda && bin/weft-bench-gpu"
}
