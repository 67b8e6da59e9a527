"""Compares `atari` with ale-py, in its results and its speed, and times PPO on real Pong.

atari.py WEFT THREADS SB3_PYTHON [PART]...    The parts are equal, speed, learning and ranks.
"""

import csv
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import ale_py
import numpy as np
from matplotlib import pyplot

import weft

SOURCE = Path(__file__).resolve().parents[2]
sys.path.append(str(SOURCE / "tests/oracles"))

from ale import GAMES, first_difference  # noqa: E402

WEFT, THREADS, SB3_PYTHON = Path(sys.argv[1]).resolve(), int(sys.argv[2]), sys.argv[3]
CHARTS = Path("out/bench")
PONG = ["run", SOURCE / "configs/atari/pong.toml"]
OPEN_MPI = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
OPEN_MPI |= {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader"}


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*titles):
    print()
    row(*titles)
    row(*["---"] * len(titles))


def verdict(is_met, target):
    return f"{target}: {'met' if is_met else 'MISSED'}"


def compare(game):
    weft.load_plugin(WEFT.parents[1] / "tests/emulated")
    names = [
        name for name in ("serial", "omp", "mpi", "emulated") if name in weft.backends()
    ]
    backends = [{"backend": name, "threads": 1} for name in names]
    rom = ale_py.roms.get_rom_path(game)
    return names, first_difference(rom, 10_000, 7_000, sticky=0.25, backends=backends)


def equal():
    """RAM, pixels, rewards, lives and ends, after each of 10,000 frames of random play."""
    with ProcessPoolExecutor(THREADS) as pool:
        backends, found = zip(*pool.map(compare, GAMES))
    wrong = {game: one.difference for game, one in zip(GAMES, found) if one.difference}
    header("Backends", "Games that equal ALE", "Games played to their end", "Target")
    ended = sum(one.ended_games for one in found)
    row(", ".join(backends[0]), 57 - len(wrong), ended, verdict(not wrong, 57))
    for game, difference in wrong.items():
        print(f"\n{game}: {difference}")


def frames_per_second(game):
    """Both classes have their defaults, play the same games, and take turns for five rounds."""
    count, steps = 8 * THREADS, 30
    classes = weft.atari.AtariVectorEnv, ale_py.vector_env.AtariVectorEnv
    sides = [make(game, count, num_threads=THREADS) for make in classes]
    random = np.random.default_rng(1)
    rounds = random.integers(sides[0].single_action_space.n, size=(7, steps, count))
    seconds = np.zeros((len(rounds), 2))
    for side in sides:
        side.reset(seed=1)
    for number, actions in enumerate(rounds):
        for which, side in enumerate(sides):
            start = time.perf_counter()
            for action in actions:
                side.step(action)
            seconds[number, which] = time.perf_counter() - start
    return 4 * count * steps / np.median(seconds[2:], axis=0)  # Two rounds warm up.


def speed():
    speeds = np.array([frames_per_second(game) for game in GAMES])
    ratios = speeds[:, 0] / speeds[:, 1]
    header("Frames in a second, at 84x84", "Weft", "AtariVectorEnv", "Ratio", "Target")
    for i in np.argsort(ratios):
        target = verdict(ratios[i] >= 2.5, 2.5)
        row(GAMES[i], *speeds[i].astype(int), f"{ratios[i]:.1f}", target)
    own, peer = np.exp(np.log(speeds).mean(axis=0))
    row(
        "Geometric mean",
        int(own),
        int(peer),
        f"{own / peer:.2f}",
        verdict(own >= 4 * peer, 4),
    )


def train(*words, ranks=0):
    """Returns the whole command's seconds, its metrics, and the rows of its progress."""
    launcher = ["mpiexec", "-np", ranks] if ranks else []
    backend = ["-b", "mpi+omp", "-c", 1] if ranks else ["-b", "omp", "-c", THREADS]
    with tempfile.TemporaryDirectory() as folder:
        command = [*launcher, WEFT, *words, *backend, "-o", folder, "--report", "-"]
        start = time.perf_counter()
        done = subprocess.run(
            [*map(str, command), "--quiet"],
            env={**os.environ, **OPEN_MPI, "WEFT_PYTHON": sys.executable},
            capture_output=True,
            text=True,
        )
        if done.returncode != 0:
            sys.exit(done.stderr)
        seconds = time.perf_counter() - start
        progress = list(
            csv.DictReader(Path(folder, "progress.csv").read_text().splitlines())
        )
    return seconds, json.loads(done.stdout)["metrics"], progress


def learning():
    header("Real Pong from its state to +18", "Steps", "Return", "Seconds", "Target")
    for seed in (1, 2, 3):
        seconds, metrics, _ = train(*PONG, "--seed", seed)
        steps, score = int(metrics["steps"]), metrics["mean_return"]
        target = verdict(score >= 18 and seconds <= 120, "120 s")
        row(f"Seed {seed}", steps, f"{score:.2f}", f"{seconds:.0f}", target)

    sizes = "--environments 8 --rollout-steps 128 --epochs 4 --batch-size 256"
    pixels = f"ppo -e atari:pong --network nature-cnn {sizes} --total-steps 8192"
    own = train(*pixels.split())[1]["steps_per_second"]
    header("Steps in a second", "Weft", "Stable-Baselines3", "Ratio", "Target")
    work = "Real Pong from pixels, with the Nature CNN"
    if not SB3_PYTHON:
        return row(work, int(own), "skipped", "", "")
    script = [
        SOURCE / "tests/bench/python/sb3.py",
        str(THREADS),
        "atari",
        *sizes.split()[1::2],
    ]
    peer = float(subprocess.check_output([SB3_PYTHON, *script]))
    row(work, int(own), int(peer), f"{own / peer:.2f}", verdict(own >= 2.5 * peer, 2.5))


def returns_by_time(progress):
    rows = [one for one in progress if one["mean_return"]]
    seconds = [float(one["steps"]) / float(one["steps_per_second"]) for one in rows]
    return seconds, [float(one["mean_return"]) for one in rows]


def ranks():
    if not shutil.which("mpiexec"):
        return print("\nThe rows of DD-PPO are skipped: there is no mpiexec")
    header("DD-PPO on real Pong to +18", "Steps", "Return", "Seconds")
    curves = {}
    for count, name in ((1, "one rank"), (2, "two ranks")):
        seconds, metrics, progress = train(*PONG, "--seed", 1, ranks=count)
        row(
            name,
            int(metrics["steps"]),
            f"{metrics['mean_return']:.2f}",
            f"{seconds:.0f}",
        )
        curves[name] = returns_by_time(progress)
    pyplot.rc("svg", fonttype="none")
    figure, axes = pyplot.subplots(figsize=(6.4, 3.6), layout="tight")
    for name, curve in curves.items():
        axes.plot(*curve, label=name)
    axes.set(xlabel="seconds", ylabel="mean return of the last 100 episodes")
    axes.legend()
    CHARTS.mkdir(parents=True, exist_ok=True)
    figure.savefig(CHARTS / "atari-ranks.svg", metadata={"Date": None})

    header("Steps in a second, with", "One rank", "Two ranks", "Ratio")
    sizes = {
        "environments": (8, 32, 128),
        "batch-size": (64, 2048),
        "rollout-steps": (16, 512),
    }
    for option, values in sizes.items():
        for value in values:
            words = [*PONG, f"--{option}", value, "--total-steps", 16384]
            one, two = (
                statistics.median(
                    train(*words, ranks=count)[1]["steps_per_second"] for _ in range(3)
                )
                for count in (1, 2)
            )
            row(f"`--{option} {value}`", int(one), int(two), f"{two / one:.2f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (equal, speed, learning, ranks)}
    for name in sys.argv[4:] or parts:
        parts[name]()
