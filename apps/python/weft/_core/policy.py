"""Runs a trained policy with NumPy. docs/ppo.md describes its tensors and its attributes."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from weft._core.arrays import Array, host_array
from weft._core.results import Arrays


def convolve(images: Array, weight: Array, stride: int) -> Array:
    """`images` is batch x channels x rows x columns, and so is the result."""
    windows = np.lib.stride_tricks.sliding_window_view(
        images, weight.shape[2:], axis=(2, 3)
    )[:, :, ::stride, ::stride]
    return np.tensordot(windows, weight, ((1, 4, 5), (1, 2, 3))).transpose(0, 3, 1, 2)


def flattened(spaces: Any, observation: Any) -> Any:
    """One observation of a space such as Dict or Discrete as a row, or a VectorEnv's as rows."""
    from gymnasium.spaces import Dict, Tuple
    from gymnasium.vector.utils import batch_space, iterate

    space, first = spaces.observation_space, observation
    while isinstance(space, (Dict, Tuple)):
        if len(first) != len(space):
            raise ValueError(
                f"an observation must have the {len(space)} parts of {space}"
            )
        key: Any = next(iter(space.keys())) if isinstance(space, Dict) else 0
        space, first = space[key], first[key]
    if np.ndim(first) <= len(space.shape or ()):
        return spaces.convert(observation)
    batched = batch_space(spaces.observation_space, len(first))
    return [spaces.convert(one) for one in iterate(batched, observation)]


class Policy(Arrays):
    """A network's weights under PyTorch's names. `policy(observation)` gives its best action."""

    _make_spaces: Callable[[], Any] | None = None
    _spaces: Any = None

    def __call__(self, observation: Any) -> Any:
        """The likeliest action for one observation, or an array of them for a batch."""
        if self._make_spaces is not None:
            self._spaces, self._make_spaces = self._make_spaces(), None
        spaces = self._spaces
        if spaces is not None and spaces.is_structured:
            observation = flattened(spaces, observation)
        batch, is_single = self._as_batch(host_array(observation, "the observation"))
        outputs = self._forward(batch.astype(np.float32))
        if not np.isfinite(outputs).all():
            raise ValueError("the observation or the policy has a NaN or an infinity")
        actions = self._actions_from(outputs)
        if not is_single:
            return actions
        return actions[0].item() if "log_std" not in self else actions[0]

    def adapt_to(self, environment: Any) -> None:
        """From now on, takes that Gymnasium environment's observations and gives its actions.

        It is needed for spaces such as Dict, after the policy has been read from a file.
        """
        from weft._gym_worker import Spaces

        self._spaces, self._make_spaces = Spaces(environment), None

    def __getstate__(self) -> dict[str, Any]:
        spaces = self._make_spaces() if self._make_spaces else self._spaces
        return {"attributes": self.attributes, "_spaces": spaces}

    def _as_batch(self, given: Array) -> tuple[Array, bool]:
        """The observations as the first layer takes them, and whether there was only one."""
        _, _, sides = self.attributes.get("observations", "").partition(" ")
        shape = tuple(map(int, sides.split("x"))) if sides else ()
        shape = shape or (self["policy.0.weight"].shape[1],)
        layouts: list[tuple[int, ...]] = [shape]
        if len(shape) == 3:  # A picture may have its channels last, or none.
            layouts += [(*shape[1:], shape[0])] + [shape[1:]] * (shape[0] == 1)
        elif self._spaces is not None and not self._spaces.is_structured:
            layouts.insert(0, self._spaces.observation_space.shape)
        for layout in layouts:
            if layout not in (given.shape, given.shape[1:]):
                continue
            batch = given.reshape(-1, *layout)
            if len(layout) == len(shape) == 3 and layout != shape:
                batch = batch.transpose(0, 3, 1, 2)
            return batch.reshape(-1, *shape), given.shape == layout
        raise ValueError(
            f"an observation must have the shape {shape}, not {given.shape}"
        )

    def _layers(self) -> list[tuple[str, str]]:
        """The name and the arguments of each module of the Sequential."""
        if "layers" in self.attributes:
            return re.findall(r"(\w+)\(([^)]*)\)", self.attributes["layers"])
        count = sum(bool(re.fullmatch(r"policy\.\d+\.weight", name)) for name in self)
        return ([("Linear", ""), ("Tanh", "")] * count)[:-1]

    def _forward(self, x: Array) -> Array:
        for i, (layer, arguments) in enumerate(self._layers()):
            if layer == "Linear":
                rows = x.reshape(len(x), math.prod(x.shape[1:]))
                x = rows @ self[f"policy.{i}.weight"].T + self[f"policy.{i}.bias"]
            elif layer == "Conv2d":
                stride = int(arguments.split(",")[3])
                x = convolve(x, self[f"policy.{i}.weight"], stride)
                x += self[f"policy.{i}.bias"][:, None, None]
            elif layer == "Tanh":
                x = np.tanh(x)
            elif layer == "ReLU":
                x = np.maximum(x, 0)
            elif layer != "Flatten":
                raise ValueError(f"the policy has a layer {layer}, which Weft lacks")
        return x

    def _actions_from(self, outputs: Array) -> Array:
        space = None if self._spaces is None else self._spaces.action_space
        if "log_std" not in self:
            choices: Array = outputs.argmax(axis=1)
            return choices if space is None else choices + space.start
        if space is not None:
            actions = outputs.reshape(-1, *space.shape).clip(space.low, space.high)
            return np.asarray(actions, space.dtype)
        low, high = (
            np.array(self.attributes.get(key, usual).split(","), np.float32)
            for key, usual in (("low", "-inf"), ("high", "inf"))
        )
        return outputs.clip(low, high)
