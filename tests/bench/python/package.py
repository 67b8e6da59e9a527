"""Times the Python package beside the packages that it stands in for."""

import os
import statistics
import subprocess
import sys
from functools import partial
from pathlib import Path

import cv2
import gymnasium
import numpy as np
import pywt
from timing import compare, row, seconds_per_call

import weft

IMAGES = Path(__file__).resolve().parents[3] / "configs/images"


def start_up():
    program = """
import time, numpy
start = time.perf_counter()
import weft
imported = time.perf_counter()
weft.denoise(numpy.ones(64))
print(imported - start, time.perf_counter() - imported)
"""
    # An installed package has its bytecode, which the first of these runs writes.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, "-c", program]
    runs = [subprocess.check_output(command, env=environment).split() for _ in range(9)]
    imports, calls = (statistics.median(map(float, column)) for column in zip(*runs))
    print(
        f"`import weft` takes {imports * 1e3:.0f} ms after NumPy (target 30), and the first call {calls * 1e3:.0f} ms.\n"
    )


def both(function, *arguments, **keywords):
    return [
        partial(getattr(module, function), *arguments, **keywords)
        for module in (weft.pywt, pywt)
    ]


def slowest_size(random):
    """The worst ratio over sizes from 2 samples on, for each transform."""
    for forward, inverse, ndim, sides in (
        ("dwt", "idwt", 1, (2, 8, 32, 512, 2048, 8192, 65536, 1 << 20)),
        ("wavedec", "waverec", 1, (16, 128, 1024, 4096, 16384, 1 << 20)),
        ("dwt2", "idwt2", 2, (2, 8, 32, 64, 128)),
        ("wavedec2", "waverec2", 2, (16, 32, 64, 128)),
    ):
        results = {forward: [], inverse: []}
        for side in sides:
            for wavelet in ("haar", "db4"):
                x = random.random((side,) * ndim)
                bands = getattr(pywt, forward)(x, wavelet)
                given = {forward: [x], inverse: bands if inverse == "idwt" else [bands]}
                for function, found in results.items():
                    times = compare(*both(function, *given[function], wavelet), 0.01)
                    found.append(
                        (times[1] / times[0], f"{wavelet}, side {side}", times)
                    )
        for function, found in results.items():
            _, case, times = min(found)
            row(f"`{function}` at its worst size: {case}", times, 1)


def wavelets():
    random = np.random.default_rng(0)
    row("`dwt`, db4, 128 samples", compare(*both("dwt", random.random(128), "db4")), 1)
    for side, target in ((512, 10), (4096, 25)):
        for dtype in ("float32", "float64"):
            image = random.random((side, side), dtype)
            row(
                f"`wavedec2`, db4, {side}x{side}, {dtype}",
                compare(*both("wavedec2", image, "db4")),
                target,
            )
    slowest_size(random)


def clones():
    """OpenCV's time depends on the prime factors of the box, so it gets its best of five discs."""
    for radius, target in ((179, 4), (565, 5)):
        side = 2 * radius + 60
        source = cv2.resize(cv2.imread(IMAGES / "cat.jpg"), (side, side))
        background = cv2.resize(
            cv2.imread(IMAGES / "coffee.jpg"), (side + 100, side + 100)
        )

        def clone(module, mask):
            centre = (side // 2 + 50,) * 2
            return module.seamlessClone(
                source, background, mask.copy(), centre, cv2.NORMAL_CLONE
            )

        masks = [
            cv2.circle(
                np.zeros((side, side), np.uint8),
                (side // 2,) * 2,
                radius + more,
                255,
                -1,
            )
            for more in range(5)
        ]
        mask = min(masks, key=lambda one: seconds_per_call(partial(clone, cv2, one), 1))
        times = compare(partial(clone, weft.cv2, mask), partial(clone, cv2, mask))
        row(f"`seamlessClone`, {np.count_nonzero(mask):,} pixels", times, target)


def cartpole():
    count = 4096
    actions = np.random.default_rng(0).integers(0, 2, (64, count))

    def steps(environments):
        environments.reset(seed=0)
        return lambda: [environments.step(row)[1] for row in actions]

    theirs = gymnasium.make_vec("CartPole-v1", count, "vector_entry_point")
    times = compare(steps(weft.gym.make_vec("cartpole", count)), steps(theirs))
    row("A step of 4096 CartPoles", [seconds / len(actions) for seconds in times], 5)


if __name__ == "__main__":
    start_up()
    print("| Work | Weft, ms | Peer, ms | Speed-up | Target |\n|---|---|---|---|---|")
    for part in (wavelets, clones, cartpole):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
