"""Prints one figure of Stable-Baselines3, ALE or Gymnasium.

sb3.py THREADS cartpole SEED        seconds to 475 over 100 episodes, and steps in a second
sb3.py THREADS mlp ENVIRONMENTS STEPS EPOCHS BATCH      steps in a second, on a free environment
sb3.py THREADS nature ENVIRONMENTS STEPS EPOCHS BATCH   likewise
sb3.py THREADS atari ENVIRONMENTS STEPS EPOCHS BATCH    steps in a second, on real Pong
sb3.py THREADS zoo ID               steps in a second, with RL Zoo's settings for that task
sb3.py THREADS ale                  steps in a second, of four frames and one grey screen each
sb3.py THREADS score POLICY         Weft's policy in PyTorch, on 100 episodes of CartPole-v1
"""

import sys
import time

import ale_py
import gymnasium as gym
import numpy as np
import torch
from safetensors.torch import load_file
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_atari_env, make_vec_env
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

# The settings of RL Baselines3 Zoo that decide the time: the environments, the steps between
# updates, the epochs, the batch size, whether it normalises, and how it explores.
ZOO = {
    "Pendulum-v1": (4, 1024, 10, 64, False, {"use_sde": True, "sde_sample_freq": 4}),
    "Acrobot-v1": (16, 256, 4, 64, True, {}),
    "MountainCarContinuous-v0": (1, 8, 10, 256, True, {"use_sde": True}),
    "LunarLander-v3": (16, 1024, 4, 64, False, {}),
    "BipedalWalker-v3": (32, 2048, 10, 64, True, {}),
}


class Until475(BaseCallback):
    def _on_step(self):
        last = self.model.ep_info_buffer
        return len(last) < 100 or sum(episode["r"] for episode in last) < 47500


class Free(DummyVecEnv):
    """Costs nothing to step, so that only the trainer is timed."""

    def __init__(self, count, space):
        class Spaces(gym.Env):
            observation_space, action_space = space, gym.spaces.Discrete(3)

        super().__init__([Spaces] * count)
        self.seen = np.stack([space.sample() for _ in range(count)])

    def reset(self):
        return self.seen

    def step_wait(self):
        count = self.num_envs
        return self.seen, np.random.rand(count), np.zeros(count, bool), [{}] * count


def cartpole(seed):
    """On 32 environments, with the fastest of eight settings near the RL Zoo's."""
    model = PPO(
        "MlpPolicy",
        make_vec_env("CartPole-v1", 32, seed=int(seed)),
        n_steps=32,
        batch_size=1024,
        n_epochs=8,
        gamma=0.98,
        gae_lambda=0.95,
        learning_rate=3e-3,
        seed=int(seed),
    )
    start = time.perf_counter()
    model.learn(1_000_000, Until475())
    seconds = time.perf_counter() - start
    return seconds, model.num_timesteps / seconds


def throughput(policy, environments, steps, epochs, batch, **more):
    count = environments.num_envs
    model = PPO(
        policy, environments, n_steps=steps, n_epochs=epochs, batch_size=batch, **more
    )
    model.learn(1)
    start, done = time.perf_counter(), 0
    while time.perf_counter() - start < 8:
        model.learn(count * steps)
        done += count * steps
    return [done / (time.perf_counter() - start)]


def mlp(count, *sizes):
    free = Free(int(count), gym.spaces.Box(-1, 1, (8,)))
    return throughput("MlpPolicy", free, *map(int, sizes))


def nature(count, *sizes):
    free = Free(int(count), gym.spaces.Box(0, 255, (4, 84, 84), np.uint8))
    return throughput("CnnPolicy", free, *map(int, sizes))


def atari(count, *sizes):
    gym.register_envs(ale_py)
    games = VecFrameStack(make_atari_env("PongNoFrameskip-v4", int(count)), 4)
    return throughput("CnnPolicy", games, *map(int, sizes))


def zoo(name):
    count, *sizes, normalises, more = ZOO[name]
    games = make_vec_env(name, count)
    return throughput(
        "MlpPolicy", VecNormalize(games) if normalises else games, *sizes, **more
    )


def ale():
    gym.register_envs(ale_py)
    game = gym.make("ALE/Pong-v5", obs_type="grayscale").unwrapped
    game.reset(seed=0)
    start = time.perf_counter()
    for step in range(5000):
        if game.step(step % 6)[2]:
            game.reset()
    return [5000 / (time.perf_counter() - start)]


def score(path):
    nn = torch.nn
    model = nn.Module()
    model.policy = nn.Sequential(
        nn.Linear(4, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh(), nn.Linear(64, 2)
    )
    model.load_state_dict(load_file(path))
    game, total = gym.make("CartPole-v1"), 0
    for seed in range(100):
        observation, _ = game.reset(seed=seed)
        is_over = False
        while not is_over:
            action = model.policy(torch.from_numpy(observation)).argmax().item()
            observation, reward, terminated, truncated, _ = game.step(action)
            total += reward
            is_over = terminated or truncated
    return [total / 100]


if __name__ == "__main__":
    torch.set_num_threads(int(sys.argv[1]))
    tasks = {
        task.__name__: task for task in (cartpole, mlp, nature, atari, zoo, ale, score)
    }
    print(*tasks[sys.argv[2]](*sys.argv[3:]))
