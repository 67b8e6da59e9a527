"""Times whole commands, from process start to exit, beside scripts that do the same job.

commands.py WEFT [WORD]: with WORD, only the jobs whose name has it.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import tifffile
from astropy.io import fits

HERE = Path(__file__).resolve().parent
PHOTOS = HERE.parents[2] / "configs" / "images"
FEWEST_ROUNDS = 5
FEWEST_SECONDS = 6  # A short job is noisy, and so gets more rounds.

random = np.random.default_rng(1)


@dataclass
class Commands:
    weft: list
    script: list
    results: tuple = ()  # The two outputs, if they must agree.


def photo(name, columns, rows):
    """A sample photo, enlarged, with a camera's grain so that it compresses like a real one."""
    enlarged = cv2.resize(
        cv2.imread(PHOTOS / name), (columns, rows), interpolation=cv2.INTER_CUBIC
    )
    return np.clip(enlarged + random.normal(0, 2, enlarged.shape), 0, 255).astype(
        np.uint8
    )


def wavy_disc(side):
    """A mask that fills half of its square."""
    y, x = np.mgrid[:side, :side] - (side - 1) / 2
    radius = 0.4 * side * (1 + 0.08 * np.sin(7 * np.arctan2(y, x)))
    return np.uint8(255) * (np.hypot(x, y) < radius)


def blend(side, columns, rows, extension, frames=1):
    cv2.imwrite("source.png", photo("cat.jpg", side, side))
    cv2.imwrite("mask.png", wavy_disc(side))
    target = photo("coffee.jpg", columns, rows)
    targets = [f"in/{frame:03}{extension}" for frame in range(frames)]
    for folder in "in", "weft", "script":
        os.mkdir(folder)
    for frame, path in enumerate(targets):
        cv2.imwrite(path, np.roll(target, 4 * frame, axis=1))
    files = ["-t", targets[0], "-o", f"weft/blend{extension}"]
    if frames > 1:
        files = ["-t", f"in/*{extension}", "-o", f"weft/{{name}}{extension}"]
    corner = f"{(columns - side) // 2},{(rows - side) // 2}"
    return Commands(
        ["poisson", "-s", "source.png", "-m", "mask.png", "--at", corner, *files],
        ["opencv_blend.py", "source.png", "mask.png", "script", *targets],
    )


def denoise(extension):
    scene = 200.0 * photo("coffee.jpg", 4096, 4096)[..., 1] + 5000
    frame = scene + random.normal(0, 800, scene.shape)
    noisy, *results = (name + extension for name in ("noisy", "weft", "script"))
    if extension == ".fits":
        fits.writeto(noisy, frame.astype(np.float32))
    else:
        tifffile.imwrite(noisy, frame.astype(np.uint16))
    return Commands(
        ["denoise", "-i", noisy, "-o", results[0]],
        ["skimage_denoise.py", noisy, results[1]],
        results,
    )


def short_signals():
    np.save(
        "noisy.npy", np.sin(np.arange(128) / 9) + random.normal(0, 0.2, (10_000, 128))
    )
    return Commands(
        [
            "denoise",
            "-i",
            "noisy.npy",
            "-o",
            "weft.npy",
            "--axes",
            "1",
            "--levels",
            "4",
        ],
        ["pywt_signals.py", "noisy.npy", "script.npy"],
        ("weft.npy", "script.npy"),
    )


# The job's name, the function that makes its files, and the target for the speed-up.
JOBS = [
    ("A 400x400 patch into a 512x512 PNG", partial(blend, 400, 512, 512, ".png"), 4),
    (
        "The same into 100 JPEG frames of 720p",
        partial(blend, 400, 1280, 720, ".jpg", 100),
        4,
    ),
    (
        "A 1400x1400 patch into a 12-megapixel JPEG",
        partial(blend, 1400, 4000, 3000, ".jpg"),
        3,
    ),
    ("A 32x32 patch into the PNG", partial(blend, 32, 512, 512, ".png"), 1),
    (
        "A 32x32 patch into the 100 frames",
        partial(blend, 32, 1280, 720, ".jpg", 100),
        1,
    ),
    (
        "A 150x150 patch into the 100 frames",
        partial(blend, 150, 1280, 720, ".jpg", 100),
        1,
    ),
    (
        "A 32x32 patch into the 12-megapixel JPEG",
        partial(blend, 32, 4000, 3000, ".jpg"),
        1,
    ),
    (
        "A 32x32 patch into a 12-megapixel PNG",
        partial(blend, 32, 4000, 3000, ".png"),
        1,
    ),
    ("Denoising a 4096x4096 16-bit TIFF", partial(denoise, ".tif"), 5),
    ("Denoising a 4096x4096 float FITS file", partial(denoise, ".fits"), 5),
    ("Denoising 10,000 signals of 128 samples", short_signals, 5),
]


def seconds_of(command):
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def require_agreement(paths):
    read = {".npy": np.load, ".fits": fits.getdata, ".tif": tifffile.imread}
    ours, theirs = (read[Path(path).suffix](path).astype(float) for path in paths)
    difference = np.abs(ours - theirs).max() / np.ptp(theirs)
    if not difference < 1e-3:
        sys.exit(f"the results differ by {difference:.2g} of their range")


def median_seconds(weft, commands):
    """Alternates the two commands. The first round only fills the system's caches."""
    script, *arguments = commands.script
    pair = [weft, *commands.weft], [sys.executable, HERE / script, *arguments]
    rounds = []
    while len(rounds) <= FEWEST_ROUNDS or np.sum(rounds) < FEWEST_SECONDS:
        rounds.append([seconds_of(command) for command in pair])
    if commands.results:
        require_agreement(commands.results)
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def main(weft, word=""):
    weft = Path(weft).resolve()
    print("\n## Whole commands\n\n| Job | Weft, s | Script, s | Speed-up | Target |")
    print("|---|---|---|---|---|")
    for name, prepare, target in JOBS:
        if word not in name:
            continue
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            ours, theirs = median_seconds(weft, prepare())
        verdict = "met" if theirs / ours >= target else "MISSED"
        row = (
            name,
            f"{ours:.3f}",
            f"{theirs:.3f}",
            f"{theirs / ours:.1f}",
            f"{target}: {verdict}",
        )
        print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
