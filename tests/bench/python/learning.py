"""How well and how soon PPO learns with its default options. Prints Markdown tables.

learning.py WEFT THREADS [RELEASE_WEFT] [--only TEXT]

It runs in a Python that has Gymnasium, Box2D and Stable-Baselines3.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gymnasium as gym

SEEDS = 1, 2, 3

# From RL Baselines3 Zoo: each task's steps, and its PPO's mean score and deviation.
TASKS = {
    "Pendulum-v1": (100_000, -172.2, 104.2),
    "Acrobot-v1": (1_000_000, -73.5, 18.2),
    "MountainCarContinuous-v0": (20_000, 88.3, 2.6),
    "LunarLander-v3": (1_000_000, 242.1, 31.8),
    "BipedalWalker-v3": (5_000_000, 287.9, 2.4),
}


def without_velocities():
    game = gym.make("CartPole-v1")
    space = gym.spaces.Box(-5, 5, (2,))
    return gym.wrappers.TransformObservation(game, lambda seen: seen[::2], space)


gym.register("BlindPole-v0", without_velocities, max_episode_steps=500)


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(title, *columns):
    print(f"\n{title}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))


def verdict(is_met, target):
    return f"{target}: {'met' if is_met else 'MISSED'}"


class Weft:
    def __init__(self, program, threads):
        self.program, self.threads = Path(program).resolve(), threads

    def call(self, folder, line):
        """The seconds of the whole command, and its metrics."""
        words = f"{line} -b omp -c {self.threads} --report report.json".split()
        start = time.perf_counter()
        subprocess.run(
            [self.program, *words], cwd=folder, check=True, capture_output=True
        )
        seconds = time.perf_counter() - start
        return seconds, json.loads(Path(folder, "report.json").read_text())["metrics"]

    def train(self, environment, options, episodes=0):
        """For each seed: the seconds, and the score in play, or with no episodes, in training."""
        results = []
        for seed in SEEDS:
            with tempfile.TemporaryDirectory() as folder:
                seconds, metrics = self.call(
                    folder, f"ppo -e {environment} -o out --seed {seed} {options}"
                )
                if episodes:
                    line = f"play -p out/policy.safetensors -e {environment} --episodes {episodes}"
                    metrics = self.call(folder, line)[1]
                results.append((seconds, metrics["mean_return"]))
        return zip(*results)


def listed(numbers, digits=0):
    return ", ".join(f"{number:.{digits}f}" for number in numbers)


def bench_tasks(weft, names):
    print_header(
        "With RL Zoo's budget of steps",
        "Task",
        "Scores",
        "RL Zoo's",
        "Weft, s",
        "Stable-Baselines3, s",
        "Speed-up",
    )
    for name in names:
        steps, mean, deviation = TASKS[name]
        times, scores = weft.train("gym:" + name, f"--total-steps {steps}", 100)
        peer = [
            sys.executable,
            Path(__file__).with_name("sb3.py"),
            weft.threads,
            "zoo",
            name,
        ]
        peer_seconds = steps / float(subprocess.check_output(peer))
        seconds = statistics.median(times)
        print_row(
            name,
            listed(scores),
            verdict(
                statistics.median(scores) >= mean - deviation, f"{mean} ± {deviation}"
            ),
            f"{seconds:.1f}",
            f"{peer_seconds:.0f}",
            f"{peer_seconds / seconds:.1f}, " + verdict(peer_seconds >= 5 * seconds, 5),
        )


def bench_memory(weft):
    print_header(
        "CartPole without velocities, after 300,000 steps", "Frames", "Scores", "Target"
    )
    for frames in 1, 4:
        _, scores = weft.train(
            "gym:learning:BlindPole-v0",
            f"--total-steps 300000 --frame-stack {frames}",
            100,
        )
        print_row(
            frames,
            listed(scores),
            verdict(statistics.median(scores) >= 450, 450) * (frames > 1),
        )


def bench_pong(weft, release):
    print_header("Pong from its state to +18", "Version", "Seconds", "Scores", "Target")
    before, scores = release.train("pong", "--target-return 18")
    print_row("1.0", listed(before, 1), listed(scores, 1), "")
    times, scores = weft.train("pong", "--target-return 18")
    share = statistics.median(times) / statistics.median(before)
    is_met = share <= 0.5 and statistics.median(scores) >= 18
    print_row(
        "Now",
        listed(times, 1),
        listed(scores, 1),
        f"{share:.2f} of the time, " + verdict(is_met, 0.5),
    )


def bench_pixels(weft):
    print_header(
        "Pong from 42x42 pixels, for up to 10 million steps",
        "Seconds",
        "Scores",
        "Target",
    )
    options = "--observation pixels --screen-size 42 --total-steps 10000000 --target-return 18"
    times, scores = weft.train("pong", options)
    print_row(
        listed(times), listed(scores, 2), verdict(statistics.median(scores) >= 18, 18)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft")
    parser.add_argument("threads")
    parser.add_argument("release", nargs="?")
    parser.add_argument(
        "--only", action="append", help="a task's id, memory, pong or pixels"
    )
    arguments = parser.parse_args()
    wanted = arguments.only or [*TASKS, "memory", "pong", "pixels"]
    os.environ.update(
        WEFT_PYTHON=sys.executable, PYTHONPATH=str(Path(__file__).resolve().parent)
    )
    weft = Weft(arguments.weft, arguments.threads)
    if names := [name for name in TASKS if name in wanted]:
        bench_tasks(weft, names)
    if "memory" in wanted:
        bench_memory(weft)
    if "pong" in wanted and arguments.release:
        bench_pong(weft, Weft(arguments.release, arguments.threads))
    elif "pong" in wanted:
        print("\nPong beside release 1.0 is skipped: there is no build of that")
    if "pixels" in wanted:
        bench_pixels(weft)


if __name__ == "__main__":
    main()
