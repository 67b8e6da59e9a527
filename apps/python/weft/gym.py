"""Any of Weft's environments as a Gymnasium `VectorEnv`. This module needs Gymnasium."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from weft._core.arrays import Array, host_array
from weft._core.description import Kind, describe
from weft._core.operation import Operation

__all__ = ["WeftVectorEnv", "make_vec"]

_OUTPUTS = ("observations", "final-observations", "rewards", "terminated", "truncated")


def _map(function: Callable[..., Any], *observations: Any) -> Any:
    """Applies it to arrays, or to each part of observations that have pixels and numbers."""
    if not isinstance(observations[0], dict):
        return function(*observations)
    return {
        key: function(*(one[key] for one in observations)) for key in observations[0]
    }


def _joined(observations: list[Any]) -> Any:
    return _map(lambda *rows: np.concatenate(rows), *observations)


def _box_of(batch: Array) -> gymnasium.spaces.Box:
    low, high = (0, 255) if batch.dtype == np.uint8 else (-np.inf, np.inf)
    return gymnasium.spaces.Box(low, high, batch.shape[1:], batch.dtype.type)


def _action_space(attributes: dict[str, Any]) -> gymnasium.Space[Any]:
    if attributes["choices"]:
        return gymnasium.spaces.Discrete(attributes["choices"])
    if attributes.get("multi-choices"):
        return gymnasium.spaces.MultiDiscrete(attributes["multi-choices"])
    least, most = np.array([attributes["low"], attributes["high"]], np.float32)
    return gymnasium.spaces.Box(least, most)


class _Batch:
    """One instance of an environment's operation. Its arrays are views that each step changes."""

    def __init__(self, name: str, options: dict[str, Any], draws: bool) -> None:
        self.operation = Operation(name, steps=0, **options)
        self.outputs = [*_OUTPUTS, "picture"] if draws else list(_OUTPUTS)
        self.operation.start(outputs=self.outputs)
        observations, _, self.attributes = self.published("observations")
        count, space = len(observations), _action_space(self.attributes)
        del observations  # A view would keep the operation from reusing its memory.
        self.actions = np.zeros((count, *(space.shape or ())), space.dtype)
        has_numbers, has_masks = map(
            self.attributes.get, ("numbers", "has-action-masks")
        )
        self.outputs += ["numbers", "final-numbers"] if has_numbers else []
        self.outputs += ["action-masks"] if has_masks else []
        self.operation.start(actions=self.actions, outputs=self.outputs)
        views = {port: self.published(port)[0] for port in self.outputs}
        self.observations, self.final_observations = (
            {
                "pixels": views[prefix + "observations"],
                "numbers": views[prefix + "numbers"],
            }
            if has_numbers
            else views[prefix + "observations"]
            for prefix in ("", "final-")
        )
        self.rewards, self.masks = views["rewards"], views.get("action-masks")
        self.terminated, self.truncated = (
            views[port].view(bool) for port in _OUTPUTS[3:]
        )

    def final_observation(self, i: int) -> Any:
        return _map(lambda batch: batch[i].copy(), self.final_observations)

    def published(self, port: str) -> Any:
        self.operation._guarded(self.operation._instance.publish)
        return self.operation._instance.view(port)

    def pictures(self) -> list[Any]:
        """The data of the port `picture`, for the first environment."""
        return [self.published("picture")]

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array]:
        np.copyto(self.actions, actions, "same_kind")
        self.operation._guarded(self.operation._instance.step, 0)
        return (
            _map(np.ndarray.copy, self.observations),
            self.rewards.copy(),
            self.terminated.copy(),
            self.truncated.copy(),
        )


class _SingleEnvironments:
    """An instance for each environment, for what an operation cannot do for a whole batch.

    It draws only its first environment, and without the option `autoreset`, it cannot let one
    environment wait for a step. With `pauses`, this class does that.
    """

    def __init__(self, batches: list[_Batch], pauses: bool) -> None:
        self.batches, self.pauses = batches, pauses
        self.attributes = batches[0].attributes
        self.observations = _joined([one.observations for one in batches])
        self.is_paused = np.zeros(len(batches), bool)

    @property
    def masks(self) -> Any:
        rows = [one.masks for one in self.batches]
        return None if rows[0] is None else _joined(rows)

    def final_observation(self, i: int) -> Any:
        return self.batches[i].final_observation(0)

    def pictures(self) -> list[Any]:
        return [one.pictures()[0] for one in self.batches]

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array]:
        shown = []
        rewards = np.zeros(len(actions), np.float32)
        terminated, truncated = np.zeros((2, len(actions)), bool)
        for i, one in enumerate(self.batches):
            if not self.is_paused[i]:
                results = one.step(actions[i : i + 1])
                rewards[i], terminated[i], truncated[i] = (r[0] for r in results[1:])
            self.is_paused[i] = self.pauses and (terminated[i] or truncated[i])
            shown.append(
                one.final_observations if self.is_paused[i] else one.observations
            )
        return _joined(shown), rewards, terminated, truncated


class WeftVectorEnv(VectorEnv[Array, Array, Array]):
    """What make_vec() returns."""

    def __init__(
        self,
        name: str,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self._name, has_id, own_id = name.partition(":")
        if name in gymnasium.registry:
            raise ValueError(f"'{name}' is an id of Gymnasium's; write 'gym:{name}'")
        description = describe(self._name)
        if description.kind != Kind.SIMULATOR or "actions" not in description.inputs:
            raise ValueError(f"'{name}' is an operation, but no environment")
        self._mode = AutoresetMode(autoreset_mode)
        if self._mode == AutoresetMode.DISABLED:
            raise ValueError(
                "Weft's environments reset themselves, in this step or the next"
            )
        if render_mode not in (None, "rgb_array"):
            raise ValueError(
                f"render_mode must be None or 'rgb_array', not {render_mode!r}"
            )
        for keyword in {"environments", "first", "seed", "steps", "autoreset"} & {
            *options
        }:
            raise TypeError(f"make_vec() and reset() set '{keyword}' themselves")
        self._options = {**options, "id": own_id} if has_id else options
        self._can_pause = "autoreset" in description.options
        self.num_envs, self.render_mode = num_envs, render_mode
        self._batch = self._begin(seed=0)
        self._needs_reset = True

        boxes = _map(_box_of, self._batch.observations)
        self.single_observation_space = (
            gymnasium.spaces.Dict(boxes) if isinstance(boxes, dict) else boxes
        )
        self.single_action_space = _action_space(self._batch.attributes)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.metadata = {"autoreset_mode": self._mode, "render_modes": ["rgb_array"]}
        if render_mode is not None:
            self.metadata["render_fps"] = self._batch.pictures()[0][2].get("fps")

    def _begin(self, seed: int) -> _Batch | _SingleEnvironments:
        options = {**self._options, "seed": seed, "environments": self.num_envs}
        draws = self.render_mode is not None
        pauses = self._mode == AutoresetMode.NEXT_STEP
        if pauses and self._can_pause:
            options["autoreset"], pauses = "next-step", False
        if self.num_envs < 1 or not (pauses or draws):
            return _Batch(self._name, options, draws)
        batches = [
            _Batch(self._name, {**options, "environments": 1, "first": i}, draws)
            for i in range(self.num_envs)
        ]
        return _SingleEnvironments(batches, pauses)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """Begins a new episode in every environment. One seed stands for all of them."""
        if options:
            raise ValueError("Weft's environments take their options from make_vec()")
        super().reset(seed=seed)
        if seed is None:
            seed = int(self.np_random.integers(1 << 52))
        self._batch = self._begin(seed)
        self._needs_reset = False
        return _map(np.ndarray.copy, self._batch.observations), self._mask_info()

    def _mask_info(self) -> dict[str, Any]:
        masks = self._batch.masks
        if masks is None:
            return {}
        return {
            "action_mask": masks.astype(np.int8),
            "_action_mask": np.ones(self.num_envs, bool),
        }

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        if self._needs_reset:
            raise gymnasium.error.ResetNeeded(
                "call reset() first, and after a step has failed"
            )
        if not isinstance(actions, np.ndarray):
            actions = host_array(actions, "actions")
        if actions.shape != self.action_space.shape:
            raise ValueError(
                f"the actions must have the shape {self.action_space.shape}, not {actions.shape}"
            )
        if actions.dtype.kind == "f" and self.action_space.dtype != np.float32:
            raise TypeError(f"the actions must be integers, not {actions.dtype}")
        batch = self._batch
        self._needs_reset = True  # If the step fails.
        observations, rewards, terminated, truncated = batch.step(actions)
        self._needs_reset = False
        infos = self._mask_info()
        if self._mode == AutoresetMode.SAME_STEP:
            has_ended = terminated | truncated
            if has_ended.any():
                final = np.full(self.num_envs, None, object)
                for i in np.flatnonzero(has_ended):
                    final[i] = batch.final_observation(int(i))
                infos |= {"final_obs": final, "_final_obs": has_ended}
                infos |= {"final_info": {}, "_final_info": has_ended.copy()}
        return observations, rewards, terminated, truncated, infos

    def render(self) -> tuple[Any, ...] | None:
        """An RGB picture of each environment."""
        if self.render_mode is None:
            return None
        pictures = [data[0] for data in self._batch.pictures()]
        if pictures[0] is None:
            raise ValueError(f"'{self._name}' draws no picture")
        return tuple(picture.copy() for picture in pictures)

    def close_extras(self, **kwargs: Any) -> None:
        self._needs_reset = True
        self.__dict__.pop("_batch", None)


def make_vec(name: str, num_envs: int = 1, **options: Any) -> WeftVectorEnv:
    """A batch of the environment `name`: `cartpole`, `pong`, `atari:GAME`, `gym:ID`, or a plugin's.

    `autoreset_mode` and `render_mode` are as in Gymnasium. Other keywords are the environment's own
    options, such as `observation="pixels"`, and `backend` and `threads`.
    """
    return WeftVectorEnv(name, num_envs, **options)
