"""Runs a trained policy with NumPy. docs/policies.md describes its tensors and its attributes."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from weft._core import environments
from weft._core.arrays import Array, host_array
from weft._core.results import Arrays


def convolve(images: Array, weight: Array, stride: int) -> Array:
    """`images` is batch x channels x rows x columns, and so is the result."""
    windows = np.lib.stride_tricks.sliding_window_view(
        images, weight.shape[2:], axis=(2, 3)
    )[:, :, ::stride, ::stride]
    return np.tensordot(windows, weight, ((1, 4, 5), (1, 2, 3))).transpose(0, 3, 1, 2)


def split_observations(space: Any, given: Any, frames: int) -> tuple[list[Any], bool]:
    """Each frame of each observation, and whether there was only one observation.

    A batch is as a VectorEnv gives it, and a stack of frames as FrameStackObservation does.
    """
    from gymnasium.spaces import Dict, Tuple
    from gymnasium.vector.utils import batch_space, iterate

    whole = batch_space(space, frames) if frames > 1 else space
    part, first = whole, given
    while isinstance(part, (Dict, Tuple)):
        if len(first) != len(part):
            raise ValueError(
                f"an observation must have the {len(part)} parts of {part}"
            )
        key: Any = next(iter(part.keys())) if isinstance(part, Dict) else 0
        part, first = part[key], first[key]
    is_single = np.ndim(first) <= len(part.shape or ())
    each = (
        [given] if is_single else list(iterate(batch_space(whole, len(first)), given))
    )
    if frames > 1:
        each = [frame for stack in each for frame in iterate(whole, stack)]
    return each, is_single


class Policy(Arrays):
    """A network's weights under PyTorch's names. `policy(observation)` gives its best action."""

    _make_spaces: Callable[[], Any] | None = None
    _spaces: Any = None

    def __call__(self, observation: Any, mask: Any = None) -> Any:
        """The likeliest action for one observation, or an array of them for a batch.

        With a `mask`, or one for each observation, it is the likeliest of the legal actions.
        """
        if self._make_spaces is not None:
            self._spaces, self._make_spaces = self._make_spaces(), None
        if mask is None and self.attributes.get("masked") == "true":
            raise ValueError(
                "the policy has learnt with masks of legal actions; give `mask`"
            )
        inputs, is_single = self._inputs_from(observation)
        outputs = self._forward(*(one.astype(np.float32) for one in inputs))
        if not np.isfinite(outputs).all():
            raise ValueError("the observation or the policy has a NaN or an infinity")
        if mask is not None:
            masks = [mask] if is_single else mask
            if self._spaces is not None:
                masks = [self._spaces.actions.convert_mask(one) for one in masks]
            outputs = np.where(np.reshape(masks, outputs.shape), outputs, -np.inf)
        actions = self._actions_from(outputs)
        if not is_single:
            return actions
        is_choice = self._parts() == [outputs.shape[1]] and actions.ndim == 1
        return actions[0].item() if is_choice else actions[0, ...]

    def adapt_to(self, environment: Any) -> None:
        """From now on, takes that Gymnasium environment's observations and gives its actions.

        It is needed for spaces such as Dict, after the policy has been read from a file. With
        `frame_stack`, give the environment without its FrameStackObservation.
        """
        self._spaces = environments.spaces_of(environment, self.attributes)
        self._make_spaces = None

    def __getstate__(self) -> dict[str, Any]:
        spaces = self._make_spaces() if self._make_spaces else self._spaces
        return {"attributes": self.attributes, "_spaces": spaces}

    def _shapes(self) -> list[tuple[int, ...]]:
        """Those of an observation as the network takes it, and of any numbers beside a picture."""
        sides = re.findall(r" ([\dx]+)", self.attributes.get("observations", ""))
        shapes = [tuple(map(int, one.split("x"))) for one in sides]
        return shapes or [(self["policy.0.weight"].shape[1],)]

    def _inputs_from(self, observation: Any) -> tuple[list[Array], bool]:
        """An array with a row for each observation for each of the shapes, and whether there was
        only one observation."""
        shapes, frames = self._shapes(), int(self.attributes.get("frame-stack", 1))
        own = self._spaces and self._spaces.observations
        if own is None or own.is_box:
            if len(shapes) == 1:
                return self._as_batch(
                    host_array(observation, "the observation"), frames
                )
            pixels, numbers = observation["pixels"], observation["numbers"]
            batch, is_single = self._as_batch(host_array(pixels, "the pixels"), frames)
            return [
                *batch,
                host_array(numbers, "the numbers").reshape(-1, *shapes[1]),
            ], is_single
        each, is_single = split_observations(own.space, observation, frames)
        converters = [own.pixels] * bool(own.pictures) + [own.numbers] * bool(
            own.others
        )
        inputs = [np.array([convert(one) for one in each]) for convert in converters]
        return [
            one.reshape(-1, *shape) for one, shape in zip(inputs, shapes)
        ], is_single

    def _as_batch(self, given: Array, frames: int) -> tuple[list[Array], bool]:
        shape = self._shapes()[0]
        stack = (frames,) if frames > 1 else ()
        frame = (shape[0] // frames, *shape[1:])
        # Each layout that is taken, and whether it has a picture's channels last.
        layouts = [(shape, False), ((*stack, *frame), False)]
        if len(shape) == 3:
            layouts.append(((*stack, *frame[1:], frame[0]), True))
            layouts += [((*stack, *frame[1:]), False)] * (frame[0] == 1)
        if self._spaces is not None:
            own = self._spaces.observations
            is_last = any(picture.has_channels_last for picture in own.pictures)
            if math.prod(own.space.shape) == math.prod(frame):
                layouts.insert(0, ((*stack, *own.space.shape), is_last))
        for layout, is_last in layouts:
            if layout in (given.shape, given.shape[1:]):
                batch = np.moveaxis(given, -1, -3) if is_last else given
                return [batch.reshape(-1, *shape)], given.shape == layout
        raise ValueError(
            f"an observation must have the shape {shape}, not {given.shape}"
        )

    def _parts(self) -> list[int]:
        """The number of choices in each part of a discrete action."""
        if "log_std" in self:
            return []
        _, _, counts = self.attributes.get("actions", "").partition("multi-discrete ")
        last = f"policy.{len(self._layers()) - 1}.bias"
        return list(map(int, counts.split(","))) if counts else [len(self[last])]

    def _layers(self) -> list[tuple[str, str]]:
        """The name and the arguments of each module of the Sequential."""
        if "layers" in self.attributes:
            return re.findall(r"(\w+)\(([^)]*)\)", self.attributes["layers"])
        count = sum(bool(re.fullmatch(r"policy\.\d+\.weight", name)) for name in self)
        return ([("Linear", ""), ("Tanh", "")] * count)[:-1]

    def _forward(self, x: Array, *numbers: Array) -> Array:
        for i, (layer, arguments) in enumerate(self._layers()):
            if layer == "Linear":
                rows = x.reshape(len(x), math.prod(x.shape[1:]))
                rows, numbers = np.hstack([rows, *numbers]) if numbers else rows, ()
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
        parts = self._parts()
        if parts:
            logits = np.split(outputs, np.cumsum(parts)[:-1], axis=1)
            outputs = np.stack([part.argmax(axis=1) for part in logits], axis=1)
        if self._spaces is not None:
            return np.asarray(self._spaces.actions.convert(outputs))
        if parts:
            is_multi = self.attributes.get("actions", "").startswith("multi")
            return outputs if is_multi else outputs[:, 0]
        low, high = (
            np.array(self.attributes.get(key, usual).split(","), np.float32)
            for key, usual in (("low", "-inf"), ("high", "inf"))
        )
        return outputs.clip(low, high)
