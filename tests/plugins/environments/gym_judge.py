"""Judges Weft by Gymnasium's own CartPole, and registers environments that go wrong.

gym_judge.py replay STEPS   the largest difference from each row's next observation
gym_judge.py score POLICY   the mean return of 20 episodes, with NumPy for the network
"""

import ctypes
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
from gymnasium.envs.classic_control import CartPoleEnv
from safetensors.numpy import load_file


class Dying(CartPoleEnv):
    def step(self, action):
        print("goodbye", flush=True)
        os.kill(os.getpid(), signal.SIGKILL)


class Raising(CartPoleEnv):
    def step(self, action):
        return 1 / 0


class Stuck(CartPoleEnv):
    """Starts a process of its own, and then never gives up the interpreter's lock."""

    def step(self, action):
        helper = subprocess.Popen(["sleep", "600"])
        Path("pids.part").write_text(f"{os.getpid()} {helper.pid}")
        Path("pids.part").rename("pids")
        ctypes.PyDLL(None).sleep(600)


class Forking(Dying):
    """Leaves a process behind that has the socket open."""

    def step(self, action):
        if os.fork() == 0:
            time.sleep(600)
        super().step(action)


class Large(CartPoleEnv):
    def __init__(self):
        super().__init__()
        self.ballast = np.ones(1 << 18)


class Levers(CartPoleEnv):
    def __init__(self):
        super().__init__()
        self.action_space = gym.spaces.Text(3)


def replay(path):
    """A row has an observation, the action, whether it terminated, and the next observation."""
    game = CartPoleEnv()
    worst = 0
    for row in np.loadtxt(path):
        game.reset()
        game.state = row[:4]
        observation, _, terminated, _, _ = game.step(int(row[4]))
        worst = max(worst, abs(terminated - row[5]), *abs(observation - row[6:]))
    return worst


def score(path):
    tensors = load_file(path)
    game = gym.make("CartPole-v1")
    total = 0
    for seed in range(20):
        x, _ = game.reset(seed=seed)
        is_over = False
        while not is_over:
            for i in (0, 2, 4):
                x = tensors[f"policy.{i}.weight"] @ x + tensors[f"policy.{i}.bias"]
                x = np.tanh(x) if i < 4 else x
            x, reward, terminated, truncated, _ = game.step(int(x.argmax()))
            total += reward
            is_over = terminated or truncated
    return total / 20


for environment in (Dying, Raising, Stuck, Forking, Large, Levers):
    gym.register(f"{environment.__name__}-v0", environment)

if __name__ == "__main__":
    print({"replay": replay, "score": score}[sys.argv[1]](sys.argv[2]))
