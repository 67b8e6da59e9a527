"""Times each tool from process start to exit, on busy cores and on idle ones.

busy.py WEFT            default threads against `-c 1`, beside one busy process for each core
busy.py WEFT EARLIER    also default threads on idle cores, against an earlier build's `weft`
"""

import contextlib
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 5
CONFIGS = Path(__file__).resolve().parents[2] / "configs"


def save_bytes(path, shape, samples):
    header = (
        repr({"descr": "|u1", "fortran_order": False, "shape": shape}).ljust(117) + "\n"
    )
    path.write_bytes(
        b"\x93NUMPY\1\0" + bytes([len(header), 0]) + header.encode() + samples
    )
    return path


def noise(folder, *shape):
    return save_bytes(
        folder / f"noise-{shape[0]}.npy",
        shape,
        random.Random(shape[0]).randbytes(math.prod(shape)),
    )


def disc(folder, size):
    widths = (2 * math.isqrt(y * (size - y)) for y in range(size))
    rows = b"".join((b"\xff" * width).center(size, b"\0") for width in widths)
    return save_bytes(folder / f"disc-{size}.npy", (size, size), rows)


def make_jobs(folder):
    def blend(size):
        source, target = (noise(folder, side, side, 3) for side in (size, size + 100))
        return [
            "poisson",
            "-s",
            source,
            "-m",
            disc(folder, size),
            "-t",
            target,
            "--at",
            "50,50",
            "-o",
            "blend.npy",
        ]

    def denoise(size, *flags):
        return ["denoise", "-i", noise(folder, size, size), *flags, "-o", "clean.npy"]

    def run(config, flags):
        return ["run", CONFIGS / config, "-o", "folder", *flags.split()]

    return {
        "poisson, a 400x400 patch": blend(400),
        "poisson, a 1400x1400 patch": blend(1400),
        "denoise, 512x512 in 9 shifts": denoise(512, "--shifts", "3"),
        "denoise, 4096x4096": denoise(4096),
        "flip, the drop on 32^3": run(
            "drop.toml", "--frames 10 --resolution 32,32,32 --cell-size 0.25"
        ),
        "flip, the drop on 64^3": run("drop.toml", "--frames 3"),
        "ppo, Pong": run("pong.toml", "--total-steps 200000"),
    }


def seconds(command):
    untuned = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("OMP_", "GOMP_", "KMP_"))
    }
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        outcome = subprocess.run(
            [*command, "-b", "omp"],
            cwd=folder,
            env=untuned,
            capture_output=True,
            check=False,
        )
        elapsed = time.perf_counter() - started
    if outcome.returncode != 0:
        sys.exit(outcome.stderr.decode())
    return elapsed


@contextlib.contextmanager
def busy_cores():
    # A spinner ends by itself if this script is killed.
    spin = f"import os\nwhile os.getppid() == {os.getpid()}: sum(range(100000))"
    with contextlib.ExitStack() as stack:
        for core in os.sched_getaffinity(0):
            spinner = stack.enter_context(
                subprocess.Popen([sys.executable, "-c", spin])
            )
            stack.callback(spinner.kill)
            os.sched_setaffinity(spinner.pid, [core])
        yield


def print_table(headings, jobs, commands_for, target):
    """Each job's two commands take turns, so that both meet the same noise."""
    print(f"| {' | '.join(headings)} | Ratio | Target |\n|---|---|---|---|---|")
    for name, job in jobs.items():
        rounds = [
            [seconds(command) for command in commands_for(job)] for _ in range(ROUNDS)
        ]
        ours, other = (statistics.median(times) for times in zip(*rounds))
        print(
            f"| {name} | {ours:.3f} s | {other:.3f} s | {ours / other:.2f} | at most {target} |",
            flush=True,
        )
    print()


def main():
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    weft, *earlier = (Path(name).resolve() for name in sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        jobs = make_jobs(Path(folder))
        with busy_cores():
            headings = [
                f"On {len(os.sched_getaffinity(0))} busy cores",
                "Default threads",
                "-c 1",
            ]
            print_table(
                headings, jobs, lambda job: ([weft, *job], [weft, *job, "-c", "1"]), 1.3
            )
        if earlier:
            headings = ["On idle cores", "This build", "The earlier build"]
            print_table(headings, jobs, lambda job: ([weft, *job], [*earlier, *job]), 1)


if __name__ == "__main__":
    main()
