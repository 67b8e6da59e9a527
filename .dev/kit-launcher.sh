#!/bin/sh
# Starts a program of Weft's GPU kit. The kit has this file as trial, bin/weft and bin/weft-bench-gpu.
#
# The libraries that are not Weft's own are compressed, since oneDNN alone has 40 MB. The first run
# unpacks them into the user's cache, or else into a temporary folder.
set -eu
self=$(readlink -f "$0")
program=${self##*/}
kit=${self%/*}
if [ "$program" = trial ]; then
  program=weft-bench-gpu
  case ${1:--} in
    -h | --help) ;;
    -*) echo "trial: name a folder for the results first, as in: $0 out" >&2 && exit 2 ;;
    *) set -- --trial "$@" ;;
  esac
else
  kit=${kit%/bin}
fi

libraries=${XDG_CACHE_HOME:-${HOME:-}/.cache}/weft/gpu-kit/$(cat "$kit/lib/system.sha256")
if [ ! -d "$libraries" ]; then
  mkdir -p "${libraries%/*}" 2>/dev/null || true
  unpacked=$(mktemp -d "$libraries.XXXXXX" 2>/dev/null) || unpacked=$(mktemp -d)
  if ! tar -xzf "$kit/lib/system.tar.gz" --no-same-owner -C "$unpacked"; then
    rm -rf "$unpacked"
    echo "$program: the kit's libraries cannot be unpacked; it takes tar, gzip and 70 MB of free space" >&2
    exit 1
  fi
  # This fails if the cache cannot be written, or if another run has been quicker.
  mv -T "$unpacked" "$libraries" 2>/dev/null || libraries=$unpacked
fi

export WEFT_USER_LIBRARY_PATH="${LD_LIBRARY_PATH:-}"
others=$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
# The builder's C++ library may need a newer C library than Weft does. The system's is then tried.
for LD_LIBRARY_PATH in "$libraries/c++:$others" "$others"; do
  export LD_LIBRARY_PATH
  if failure=$("$kit/libexec/weft" --version 2>&1); then exec "$kit/libexec/$program" "$@"; fi
done
echo "$program: the kit does not run on this system; make it on one as old as this: $(echo "$failure" | head -n 1)" >&2
exit 1
