"""Converts the observations of a Gymnasium space into Weft's: a picture, numbers, or both."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from .protocol import Refusal
from .settings import Settings

Path = tuple[Any, ...]
"""The keys and indices that lead to a part of a Dict or a Tuple."""


def to_bytes(pixels: Any, what: str) -> Any:
    """A plain conversion would wrap large values, and make floats from 0 to 1 black."""
    given = np.asarray(pixels)
    converted = given.astype(np.uint8, copy=False)
    if converted is not given and not np.array_equal(converted, given):
        raise ValueError(f"{what} has values that are not whole numbers from 0 to 255")
    return converted


def parts_of(space: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    if isinstance(space, (spaces.Dict, spaces.Tuple)):
        keys = space.keys() if isinstance(space, spaces.Dict) else range(len(space))
        for key in keys:
            yield from parts_of(space[key], (*path, key))  # type: ignore[index]
    else:
        yield path, space


def part_at(observation: Any, path: Path) -> Any:
    for key in path:
        observation = observation[key]
    return observation


def stacks_frames(game: Any, space: Any) -> bool:
    """Whether the first axis of its observations' `space` comes from FrameStackObservation."""
    batch = game.unwrapped
    if isinstance(batch, gym.vector.AsyncVectorEnv):
        with contextlib.closing(batch.env_fns[0]()) as member:
            return stacks_frames(member, space)
    game = batch.envs[0] if isinstance(batch, gym.vector.SyncVectorEnv) else game
    while isinstance(game, gym.Wrapper):
        if isinstance(game, gym.wrappers.FrameStackObservation):
            return bool(game.observation_space == space)
        game = game.env
    return False


def has_channels_last(
    shape: tuple[int, ...], is_stack: bool, settings: Settings
) -> bool:
    if len(shape) == 2:
        return False
    if settings.layout != "auto":
        return settings.layout == "channels-last"
    first, middle, last = shape[-3:]
    if settings.is_plain:
        return last < first
    if is_stack and len(shape) == 3:
        return False
    if (first == middle) != (middle == last):
        return first == middle  # The two equal sides are the rows and the columns.
    return last <= first


class Picture:
    """A part of an observation that is a picture, or a stack of them."""

    def __init__(self, path: Path, shape: tuple[int, ...], is_last: bool) -> None:
        self.path, self.given_shape, self.has_channels_last = path, shape, is_last
        self.shape: tuple[int, ...] = self.arrange(np.zeros(shape, np.uint8)).shape

    def arrange(self, pixels: Any) -> Any:
        """Channels x rows x columns."""
        if self.has_channels_last:
            pixels = np.moveaxis(pixels, -1, -3)
        return pixels.reshape(-1, *pixels.shape[-2:])

    def convert(self, observation: Any) -> Any:
        pixels = to_bytes(part_at(observation, self.path), "an observation")
        if pixels.shape != self.given_shape:
            raise ValueError(
                f"an observation has the shape {pixels.shape}, and not {self.given_shape}"
            )
        return self.arrange(pixels)


class Observations:
    """Pictures become the channels of one picture. All else becomes a row of floats."""

    def __init__(self, space: Any, is_stack: bool, settings: Settings) -> None:
        if not space.is_np_flattenable:
            raise Refusal(f"its observations are {space}, which have no fixed size")
        self.space = space
        self.pictures: list[Picture] = []
        self.others: list[tuple[Path, Any]] = []
        axes = (2, 3) if settings.is_plain else (2, 3, 4)
        for path, part in [((), space)] if settings.is_plain else parts_of(space):
            is_bytes = isinstance(part, spaces.Box) and part.dtype == np.uint8
            if is_bytes and len(part.shape) in axes:
                is_last = has_channels_last(part.shape, is_stack, settings)
                self.pictures.append(Picture(path, part.shape, is_last))
            else:
                self.others.append((path, part))
        self.is_box = isinstance(space, spaces.Box)
        self.is_row = self.is_box and not self.pictures
        self.number_count = sum(spaces.flatdim(part) for _, part in self.others)
        self.picture_shape: tuple[int, ...] = ()
        if self.pictures:
            channels, rows, columns = zip(*(one.shape for one in self.pictures))
            self.picture_shape = sum(channels), max(rows), max(columns)

    def pixels(self, observation: Any) -> Any:
        """A picture that is smaller than the others lies at their top left."""
        if len(self.pictures) == 1:
            return self.pictures[0].convert(observation)
        whole, first = np.zeros(self.picture_shape, np.uint8), 0
        for picture in self.pictures:
            channels, rows, columns = picture.shape
            whole[first : first + channels, :rows, :columns] = picture.convert(
                observation
            )
            first += channels
        return whole

    def numbers(self, observation: Any) -> Any:
        if self.is_row:
            row = np.asarray(observation, np.float32).ravel()
        else:
            parts = [
                spaces.flatten(part, part_at(observation, path))
                for path, part in self.others
            ]
            row = np.concatenate(parts).astype(np.float32)  # type: ignore[arg-type]
        if len(row) != self.number_count:
            raise ValueError(
                f"an observation has {len(row)} numbers, and not {self.number_count}"
            )
        return row

    def encode(self, observation: Any) -> tuple[bytes, bytes]:
        """Its pixels and its numbers."""
        return (
            self.pixels(observation).tobytes() if self.pictures else b"",
            self.numbers(observation).tobytes() if self.others else b"",
        )
