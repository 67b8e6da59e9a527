#!/usr/bin/env bash
# namespaces.sh: runs each tool on two ranks that can reach each other only by TCP, compares the result
# with one process's, and prints the bytes that crossed. It needs root, iproute2 and `./run build`.
set -euo pipefail
root=$(cd "$(dirname "$0")/../../.." && pwd)
weft=$root/build/bin/weft
scratch=$(mktemp -d)
net=weft$$
trap 'ip netns del $net-1; ip netns del $net-2; rm -rf "$scratch"' EXIT
cd "$scratch"

for host in 1 2; do ip netns add $net-$host; done
ip link add wire netns $net-1 type veth peer name wire netns $net-2
for host in 1 2; do
  ip -n $net-$host address add 192.0.2.$host/24 dev wire
  for device in lo wire; do ip -n $net-$host link set $device up; done
done

# In the place of ssh. Ranks with one host name would take themselves for neighbours.
cat >remote <<EOF
#!/bin/sh
host=\${1##*.}
shift
exec ip netns exec $net-\$host unshare --uts sh -c "hostname node\$host; \$*"
EOF
chmod +x remote

# shellcheck disable=SC2016 # The $1 is awk's.
crossed() { ip netns exec $net-1 awk '{ sum += $1 } END { printf "%.0f", sum }' /sys/class/net/wire/statistics/{r,t}x_bytes; }

# on_two_hosts ARGUMENT...
on_two_hosts() {
  local before
  before=$(crossed)
  ip netns exec $net-1 timeout 300 mpiexec --allow-run-as-root --host 192.0.2.1,192.0.2.2 --bind-to none \
    --mca plm_rsh_agent "$scratch/remote" --mca pml ob1 --mca btl self,tcp \
    --mca btl_tcp_if_include wire --mca oob_tcp_if_include wire "$weft" "$@" -b mpi+omp -c 1 | tail -n 1
  echo "  $((($(crossed) - before) / 1000)) kB crossed, both ways together"
}

# compare OUTPUT FILE_IN_IT CONFIG [ARGUMENT]...
compare() {
  on_two_hosts run "$root/configs/$3" "${@:4}" -o "two-$1"
  "$weft" run "$root/configs/$3" "${@:4}" -b omp -o "one-$1" >/dev/null
  cmp "one-$1$2" "two-$1$2"
}

compare blend.tif "" poisson.toml
compare clean.tif "" denoise.toml
compare drop /mesh_0010.ply drop.toml --frames 10 --write mesh
on_two_hosts run "$root/configs/pong.toml" --total-steps 409600 -o pong
echo "Each tool ran over TCP, and the first three gave one process's bytes."
