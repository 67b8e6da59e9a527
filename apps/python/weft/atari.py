"""Stands in for `ale_py.vector_env`. This module needs Gymnasium.

The operation `atari` has no function, since this module has its name. Use `weft.gym.make_vec()` or
`weft.Operation("atari")` for that.
"""

from __future__ import annotations

import enum
import os
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from weft._core.arrays import Array, host_array
from weft._core.operation import Operation
from weft._core.results import Arrays

__all__ = ["AtariVectorEnv"]

_Results = tuple[Array, Array, Array, Array, dict[str, Any]]

_FULL_TURN = 23000  # How far LEFT or RIGHT turns a paddle in a frame.

# The numbers of ALE's actions: by fire; then down, neither or up; then left, neither or right.
_ACTION_NUMBERS = np.array(
    [[[9, 5, 8], [4, 0, 3], [7, 2, 6]], [[17, 13, 16], [12, 1, 11], [15, 10, 14]]]
)


class _Command(enum.IntEnum):
    """What the operation `_atari` does with a console in a step."""

    STEP = 0
    WAIT = 1
    RESET = 2
    LOAD = 3


class _Consoles:
    """An instance of `_atari`. Its inputs and outputs are arrays that each step reads and changes."""

    def __init__(self, count: int, options: dict[str, Any]) -> None:
        self.operation = Operation("_atari", environments=count, steps=0, **options)
        self.actions = np.zeros(count, np.int32)
        self.commands = np.full(count, _Command.WAIT, np.uint8)
        self.seeds = np.zeros(count, np.uint32)
        self.turns = np.full(count, _FULL_TURN, np.int32)
        self.start()

    def start(self, state: Arrays | None = None) -> None:
        self.outputs: dict[str, Array] = {}
        names = ["observations", "final-observations", "rewards", "terminated"]
        names += ["truncated", "lives", "frames"]
        self.operation.start(
            actions=self.actions,
            commands=self.commands,
            seeds=self.seeds,
            turns=self.turns,
            start_from=state,
            outputs=[name.replace("-", "_") for name in [*names, "state"]],
        )
        instance = self.operation._instance
        self.operation._guarded(instance.publish)
        self.outputs = {name: instance.view(name)[0] for name in names}
        self.choices = instance.view("observations")[2]["choices"]

    def run(self) -> None:
        """Carries out the commands, and sets them all back to WAIT."""
        self.operation._guarded(self.operation._instance.step, 0)
        self.commands[:] = _Command.WAIT

    def state(self) -> Arrays:
        self.operation._guarded(self.operation._instance.publish)
        state: Arrays = self.operation._output("state")
        return state


class AtariVectorEnv(VectorEnv[Array, Array, Array]):
    """A batch of Atari games, with the arguments and the results of ale-py's class of this name.

    It also takes `rom`, a file or a folder; `backend`; and `start_states`, the number of cached
    states that episodes begin from. `thread_affinity_offset` has no effect.
    """

    def __init__(
        self,
        game: str,
        num_envs: int,
        *,
        batch_size: int = 0,
        num_threads: int = 0,
        thread_affinity_offset: int = -1,
        max_num_frames_per_episode: int = 108000,
        repeat_action_probability: float = 0.0,
        full_action_space: bool = False,
        continuous: bool = False,
        continuous_action_threshold: float = 0.5,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        img_height: int = 84,
        img_width: int = 84,
        grayscale: bool = True,
        stack_num: int = 4,
        frameskip: int = 4,
        maxpool: bool = True,
        noop_max: int = 30,
        episodic_life: bool = False,
        life_loss_info: bool = False,
        reward_clipping: bool = True,
        use_fire_reset: bool = True,
        rom: str | os.PathLike[str] = "",
        backend: str = "auto",
        start_states: int = 0,
    ) -> None:
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        if self.autoreset_mode == AutoresetMode.DISABLED:
            raise ValueError("the games reset themselves, in this step or the next")
        for name, value, least, most in (
            ("num_envs", num_envs, 1, 1 << 30),
            ("batch_size", batch_size, 0, num_envs),
            ("max_num_frames_per_episode", max_num_frames_per_episode, 1, np.inf),
            ("repeat_action_probability", repeat_action_probability, 0, 1),
            ("img_height", img_height, 1, 210),
            ("img_width", img_width, 1, 160),
            ("stack_num", stack_num, 1, 64),
            ("frameskip", frameskip, 1, 1000),
        ):
            if not least <= value <= most:
                raise ValueError(f"{name} must be from {least} to {most}, not {value}")
        is_next_step = self.autoreset_mode == AutoresetMode.NEXT_STEP
        life_loss = "terminate" if life_loss_info else "ignore"
        options = {
            "id": game,
            "rom": os.fspath(rom),
            "backend": backend,
            "threads": num_threads or None,
            "max_frames": min(max_num_frames_per_episode, 10**9),
            "sticky_actions": repeat_action_probability,
            "full_action_space": bool(full_action_space or continuous),
            "autoreset": "next-step" if is_next_step else "same-step",
            "observation": "grey" if grayscale else "rgb",
            "screen_shape": [img_height, img_width],
            "frame_stack": stack_num,
            "frame_skip": frameskip,
            "max_pool": bool(maxpool),
            "noop_max": max(noop_max, 0),
            "life_loss": "reset" if episodic_life else life_loss,
            "clip_rewards": bool(reward_clipping),
            "fire_on_reset": bool(use_fire_reset),
            "start_states": start_states,
        }
        self._consoles = _Consoles(num_envs, options)
        self._is_loaded = False
        self._ready: list[int] = []  # The games whose results have not been received.
        self._sent: list[int] = []  # Those that have an action, and have not been run.
        self._received: list[int] = []  # Those that the next actions are for.

        self.num_envs, self.batch_size = num_envs, batch_size or num_envs
        self.grayscale, self.continuous = grayscale, continuous
        self.continuous_action_threshold = continuous_action_threshold
        self.metadata = {"autoreset_mode": self.autoreset_mode}
        shape = (stack_num, img_height, img_width, *(() if grayscale else (3,)))
        self.single_observation_space = Box(0, 255, shape, np.uint8)
        low, high = np.array([[0, -np.pi, 0], [1, np.pi, 1]], np.float32)
        self.single_action_space = (
            Box(low, high) if continuous else Discrete(self._consoles.choices)
        )
        self.observation_space = batch_space(
            self.single_observation_space, self.batch_size
        )
        self.action_space = batch_space(self.single_action_space, self.batch_size)

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Begins a new episode in every game, or in those of `options["reset_mask"]`.

        An integer seeds those games with consecutive numbers, and an array gives each its own.
        """
        if self.closed:
            raise gymnasium.error.ClosedEnvironmentError("the games have been closed")
        games = self._games_to_reset(options or {})
        if seed is None and not self._is_loaded:
            seed = self.np_random.integers(1 << 30)
        seeds = np.asarray(-1 if seed is None else seed)
        if seeds.dtype.kind not in "iu" or seeds.shape not in ((), games.shape):
            raise TypeError(
                "the seed must be an integer, or have one for each game that is reset"
            )
        if seeds.ndim == 0 and seeds >= 0:
            super().reset(seed=int(seeds))
            seeds = seeds + np.arange(len(games))
        if self._sent:
            self._consoles.run()
        keeps_seed = (seeds < 0) & self._is_loaded
        self._consoles.commands[games] = np.where(
            keeps_seed, _Command.RESET, _Command.LOAD
        )
        self._consoles.seeds[games] = seeds.astype(np.uint32)
        self._is_loaded = True
        self._ready, self._sent, self._received = [], list(range(self.num_envs)), []
        observations, _, _, _, info = self.recv()
        info.pop("final_obs", None)
        return observations, info

    def step(self, actions: Any) -> _Results:
        self.send(actions)
        return self.recv()

    def send(self, actions: Any) -> None:
        """Gives an action to each game of the last results, in the order of their `env_id`."""
        if not self._received:
            raise gymnasium.error.ResetNeeded("call reset() or recv() before send()")
        if not isinstance(actions, np.ndarray):
            actions = host_array(actions, "actions")
        if actions.shape != self.action_space.shape:
            raise ValueError(
                f"the actions must have the shape {self.action_space.shape}, not {actions.shape}"
            )
        consoles, games = self._consoles, self._received
        if self.continuous:
            consoles.actions[games], consoles.turns[games] = self._discrete(actions)
        elif actions.dtype.kind not in "iu":
            raise TypeError(f"the actions must be integers, not {actions.dtype}")
        elif actions.min() < 0 or actions.max() >= consoles.choices:
            raise ValueError(f"an action must be from 0 to {consoles.choices - 1}")
        else:
            consoles.actions[games] = actions
        consoles.commands[games] = _Command.STEP
        self._sent += games
        self._received = []

    def recv(self) -> _Results:
        """The results of the `batch_size` games that have waited longest."""
        if self._received or not self._is_loaded:
            raise gymnasium.error.ResetNeeded("call reset() or send() before recv()")
        if len(self._ready) < self.batch_size:
            self._consoles.run()
            self._ready, self._sent = self._ready + self._sent, []
        self._received = self._ready[: self.batch_size]
        del self._ready[: self.batch_size]

        games, outputs = np.array(self._received, np.int32), self._consoles.outputs
        terminated = outputs["terminated"][games].view(bool)
        truncated = outputs["truncated"][games].view(bool)
        frames = outputs["frames"][games].astype(np.int32)
        info = {
            "env_id": games,
            "lives": outputs["lives"][games],
            "frame_number": frames[:, 1].copy(),
            "episode_frame_number": frames[:, 0].copy(),
        }
        is_same_step = self.autoreset_mode == AutoresetMode.SAME_STEP
        if is_same_step and (terminated | truncated).any():
            info["final_obs"] = self._frames("final-observations", games)
        rewards = outputs["rewards"][games].astype(np.int32)
        return self._frames("observations", games), rewards, terminated, truncated, info

    def clone_state(self) -> Arrays:
        """The state of all games, for restore_state(). `weft.write` can save it."""
        if len(self._received) < self.num_envs:
            raise ValueError(
                "a state can be cloned only after all results are received"
            )
        return self._consoles.state()

    def restore_state(self, state: Arrays, seed: int | None = None) -> Array:
        """Puts the games back into a state, and returns its observations.

        The state of a single game is given to all, and they are then seeded as by reset(). A state
        that is refused changes nothing.
        """
        if not isinstance(state, Arrays):
            raise TypeError("give what clone_state() or weft.read() has returned")
        if self._sent or self.batch_size < self.num_envs:
            raise ValueError(
                "a state can be restored only after all results are received"
            )
        earlier = self._consoles.state()
        first = self.np_random.integers(1 << 30) if seed is None else seed
        self._consoles.seeds[:] = first + np.arange(self.num_envs)
        try:
            self._consoles.start(state)
        except Exception:
            self._consoles.start(earlier)
            raise
        self._is_loaded, self._received = True, list(range(self.num_envs))
        return self._frames("observations", np.arange(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        self._is_loaded, self._received = False, []
        self.__dict__.pop("_consoles", None)

    def _games_to_reset(self, options: dict[str, Any]) -> Array:
        if "reset_mask" not in options:
            return np.arange(self.num_envs)
        mask = np.asarray(options["reset_mask"])
        if mask.dtype != bool or mask.shape != (self.num_envs,):
            raise ValueError(f"reset_mask must have {self.num_envs} booleans")
        if not mask.all() and (self.batch_size < self.num_envs or not self._is_loaded):
            raise ValueError(
                "a partial reset needs a full one before it, and batch_size to be num_envs"
            )
        return np.flatnonzero(mask)

    def _discrete(self, actions: Array) -> tuple[Array, Array]:
        """The action and a paddle's turn, for each row of a radius, an angle and fire."""
        if not np.isfinite(actions).all():
            raise ValueError("an action must be finite")
        radius, angle, fire = actions.T
        limit = self.continuous_action_threshold
        x, y = radius * np.cos(angle), radius * np.sin(angle)
        across, up = (1 + (one > limit) - (one < -limit) for one in (x, y))
        turns = np.minimum(np.abs(radius), 1).astype(np.float32) * _FULL_TURN
        if self._consoles.choices < _ACTION_NUMBERS.size:  # The game has no FIRE.
            return np.maximum(_ACTION_NUMBERS[0, up, across] - 1, 0), turns
        return _ACTION_NUMBERS[(fire > limit).astype(int), up, across], turns

    def _frames(self, output: str, games: Array) -> Array:
        """A copy, in which colours have their channels last."""
        frames: Array = self._consoles.outputs[output].take(games, axis=0)
        if self.grayscale:
            return frames
        planes = frames.reshape(len(games), -1, 3, *frames.shape[2:])
        return np.stack([planes[:, :, channel] for channel in range(3)], axis=-1)
