"""How a batch and a sweep grow from 1,000 to 10,000 small items, and what resuming them costs.

scaling.py WEFT
"""

import statistics
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 3
SIZES = (1_000, 10_000)
SIDE = 16


def write_array(path, seed):
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({SIDE}, {SIDE})}}"
    samples = [(7 * seed + i * i) % 251 for i in range(SIDE * SIDE)]
    path.write_bytes(
        b"\x93NUMPY\x01\x00\x76\x00"
        + (header.ljust(117) + "\n").encode()
        + struct.pack(f"<{len(samples)}f", *samples)
    )


def write_batch(folder, items):
    (folder / "in").mkdir()
    for item in range(items):
        write_array(folder / f"in/{item}.npy", item)
    return "input = 'in/*.npy'\noutput = 'out/{name}.npy'\n"


def write_sweep(folder, items):
    write_array(folder / "in.npy", 0)
    sigmas = [1 + i / 100 for i in range(items // 4)]
    return f"input = 'in.npy'\noutput = 'out'\n[sweep]\nsigma = {sigmas}\nlevels = [1, 2, 3, 4]\n"


def measure(weft, folder, *flags):
    """The seconds of the whole command, and its peak memory in MB."""
    command = ["time", "-f", "%M", "-o", "peak", weft, "run", "job.toml", *flags]
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start, int((folder / "peak").read_text()) / 1000


def medians(weft, write_job, root):
    """For each size: the seconds and the memory of a run, and the seconds of resuming it.

    The sizes take turns. No file is deleted between rounds, since ext4 without a journal then
    takes longer to create each new one.
    """
    rounds = {items: [] for items in SIZES}
    for turn in range(ROUNDS):
        for items in SIZES:
            folder = root / f"{write_job.__name__}-{items}-{turn}"
            folder.mkdir()
            config = "operation = 'denoise'\n" + write_job(folder, items)
            (folder / "job.toml").write_text(config)
            first = measure(weft, folder)
            rounds[items].append((*first, measure(weft, folder, "--resume")[0]))
    return [list(map(statistics.median, zip(*rounds[items]))) for items in SIZES]


def main(weft, root):
    print("| Job | 1,000 items | 10,000 items | Time, at most 12 | ", end="")
    print("Memory, at most 2 | Resuming 1,000 and 10,000, under 0.1 |")
    print("|---|---|---|---|---|---|")
    for name, write_job in (("Batch", write_batch), ("Sweep", write_sweep)):
        small, large = medians(weft, write_job, root)
        sizes = [
            f"{seconds:.2f} s, {peak:.0f} MB" for seconds, peak, _ in (small, large)
        ]
        growth = [f"{large[i] / small[i]:.1f}" for i in (0, 1)]
        resuming = f"{small[2] / small[0]:.3f}, {large[2] / large[0]:.3f}"
        print("| " + " | ".join([name, *sizes, *growth, resuming]) + " |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(scratch))
