"""Poisson editing of clips, of thin masks, and beside OpenCV's local edits.

editing.py [THREADS]
"""

import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from timing import compare, row

import weft
import weft.cv2

IMAGES = Path(__file__).resolve().parents[3] / "configs/images"
WEFT = Path(weft.__file__).parent / "bin/weft"
THREADS = int(sys.argv[1]) if len(sys.argv) > 1 else 2
FRAMES = 150


def photo(name, width, height):
    return cv2.resize(
        weft.read(IMAGES / name), (width, height), interpolation=cv2.INTER_CUBIC
    )


def table(title, *columns):
    print(f"\n{title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")


def verdict(is_met, target):
    return f"{target}: {'met' if is_met else 'MISSED'}"


def seconds_of(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def panning_frames():
    """A slow pan over the enlarged photo, with a camera's noise."""
    wide = photo("coffee.jpg", 2400, 1600)
    noises = (
        np.random.default_rng(0)
        .integers(0, 5, (7, 1080, 1920, 1), np.uint8)
        .repeat(3, 3)
    )
    return [
        cv2.add(wide[100 + n : 1180 + n, 2 * n : 1920 + 2 * n], noises[n % 7])
        for n in range(FRAMES)
    ]


def bench_clip(folder):
    source, frames = photo("cat.jpg", 900, 600), panning_frames()
    y, x = np.mgrid[:600, :900]
    mask = np.hypot(x - 450, y - 300) < 282.1
    track = {"frame": [0, FRAMES], "x": [0, 600.5], "y": [0, 300]}
    table(
        f"A 1080p clip in memory, with a patch of {mask.sum()} pixels",
        "Blend",
        "Frames a second",
        "Worst pixel, levels",
        "Target",
    )
    for name, options, inputs in (
        ("In one place", {"at": (300, 100)}, {}),
        ("The same with `-g max`", {"at": (300, 100), "gradient": "max"}, {}),
        (
            "`--steady`, along a track between pixels",
            {"steady": True},
            {"track": track},
        ),
    ):
        blend = partial(
            weft.Operation("poisson", threads=THREADS, **options),
            source,
            mask,
            **inputs,
        )
        rates = [
            FRAMES / seconds_of(lambda: all(one.size for one in blend(iter(frames))))
            for _ in range(3)
        ]
        error = ""
        if not inputs:
            *_, last = blend(iter(frames[:20]))
            exact = weft.poisson(source * 1.0, mask, frames[19] * 1.0, **options)
            error = np.abs(last - np.rint(exact.clip(0, 255))).max()
        rate = statistics.median(rates)
        print(
            f"| {name} | {rate:.0f} | {error} | {verdict(rate >= 60, 'at least 60')} |"
        )

    weft.write(folder / "s.png", source)
    weft.write(folder / "m.png", np.uint8(255) * mask)
    weft.write_frames(folder / "in.mp4", frames)
    lines = {
        "`ffmpeg` transcodes it, at the same settings": f"ffmpeg -v error -y -i in.mp4 -threads {THREADS * 3 // 2} -crf 18 a.mp4",
        "`weft poisson`": f"{WEFT} poisson -s s.png -m m.png -t in.mp4 --at 300,100 -c {THREADS} -o b.mp4",
    }
    run = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
    rounds = [
        [seconds_of(partial(run, line.split())) for line in lines.values()]
        for _ in range(3)
    ]
    plain, ours = (FRAMES / statistics.median(times) for times in zip(*rounds))
    table(
        "From one H.264 file to another, whole commands",
        "Command",
        "Frames a second",
        "Target",
    )
    first, second = lines
    print(f"| {first} | {plain:.1f} | |")
    print(
        f"| {second} | {ours:.1f} | {verdict(ours >= 0.8 * plain, f'{ours / plain:.0%}, of at least 80%')} |"
    )


def bench_thin_masks():
    side = 2000
    source, target = photo("cat.jpg", side, side), photo("coffee.jpg", side, side)
    y, x = np.mgrid[:side, :side]
    radius = np.hypot(x - 1000, y - 1000)
    masks = {
        "A square": (abs(x - 1000) < 100) & (abs(y - 1000) < 100),
        "Two blobs in opposite corners": np.minimum(
            np.hypot(x - 90, y - 90), np.hypot(x - 1900, y - 1900)
        )
        < 80,
        "A ring, 7 pixels wide": abs(radius - 910) < 3.5,
        "A diagonal scratch": (abs(x - y) < 11) & (radius < 1350),
        "400 specks": (x % 100 // 10 == 4) & (y % 100 // 10 == 4),
    }
    table(
        f"Masks of about 40,000 pixels in a {side}x{side} photo",
        "Mask",
        "Pixels",
        "ms",
        "MB without the output",
    )
    for name, mask in masks.items():
        blend = partial(
            weft.Operation("poisson", threads=THREADS),
            source,
            mask,
            target,
            outputs="report",
        )
        seconds = statistics.median(seconds_of(blend) for _ in range(15))
        megabytes = (blend().metrics["memory"] - target.nbytes) / 1e6
        print(f"| {name} | {mask.sum()} | {seconds * 1e3:.1f} | {megabytes:.1f} |")


def bench_local_edits():
    cv2.setNumThreads(THREADS)
    picture = photo("cat.jpg", 1201, 1153)  # OpenCV's best size.
    y, x = np.mgrid[:1153, :1201]
    mask = np.uint8(255) * (np.hypot(x - 600, y - 576) < 564)
    table(
        "weft.cv2 on a million pixels",
        "Function",
        "Weft, ms",
        "OpenCV, ms",
        "Speed-up",
        "Worst difference, levels",
    )
    for name, more in (
        ("colorChange", (None, 1.5, 0.5, 0.5)),
        ("illuminationChange", ()),
        ("textureFlattening", ()),
    ):
        ours, theirs = (
            lambda own=own: getattr(own, name)(picture, mask.copy(), *more)
            for own in (weft.cv2, cv2)
        )
        row(
            f"`{name}`",
            compare(ours, theirs, rounds=3),
            np.abs(ours().astype(int) - theirs()).max(),
        )


with tempfile.TemporaryDirectory() as scratch:
    bench_clip(Path(scratch))
bench_thin_masks()
bench_local_edits()
