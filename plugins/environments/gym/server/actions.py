"""Converts Weft's actions into those of a Gymnasium space, and that space's masks into Weft's."""

from __future__ import annotations

from typing import Any

import numpy as np
from gymnasium import spaces

from .protocol import Refusal

MOST_CHOICES = 32
"""A component of an integer Box with more values than this is learnt as a real, and rounded."""


class Actions:
    """A discrete action has a part for each of `choices`. A continuous one has no choices."""

    def __init__(self, space: Any, is_plain: bool) -> None:
        self.space = space
        self.is_single = isinstance(space, spaces.Discrete)
        self.start: Any = 0
        self.rounds = False
        counts: Any = []
        if self.is_single:
            counts, self.start = space.n, space.start
        elif isinstance(space, spaces.MultiDiscrete):
            counts, self.start = space.nvec, space.start
        elif isinstance(space, spaces.MultiBinary):
            counts = np.full(space.shape, 2)
        elif not isinstance(space, spaces.Box):
            raise Refusal(
                f"its actions are {space}, and Weft takes Discrete, MultiDiscrete,"
                " MultiBinary and Box"
            )
        elif space.low.dtype.kind in "biu" and not is_plain:
            self.rounds = True
            sizes = space.high.astype(float) - space.low + 1
            if (sizes <= MOST_CHOICES).all():
                counts, self.start = sizes, space.low
        self.choices = [int(count) for count in np.ravel(counts)]

    def convert(self, rows: Any) -> Any:
        """An array of actions that lie in the space, from rows of choices or of reals."""
        space = self.space
        values = rows.reshape(len(rows), *space.shape)
        if self.choices:
            return (values.astype(np.int64) + self.start).astype(space.dtype)
        # A bound of float64 may lie between two float32s.
        values = values.astype(np.float64).clip(space.low, space.high)
        return (np.rint(values) if self.rounds else values).astype(space.dtype)

    def decode(self, data: bytes, count: int) -> Any:
        rows = np.frombuffer(data, np.int32 if self.choices else np.float32)
        return self.convert(rows.reshape(count, -1))

    def convert_mask(self, mask: Any) -> Any:
        """A flag for each choice of each part. Gymnasium gives a tuple with an array for each part."""
        if isinstance(mask, (tuple, list)) and np.ndim(mask[0]) > 0:
            flags = np.concatenate([np.ravel(part) for part in mask])
        else:
            flags = np.ravel(mask)
        if len(flags) != sum(self.choices):
            raise ValueError(
                f"an action mask must have a flag for each of the {sum(self.choices)} choices"
                f" of {self.space}, and has {len(flags)}"
            )
        return flags != 0

    def encode_mask(self, mask: Any) -> bytes:
        flags = self.convert_mask(mask).tobytes()
        first = 0
        for count in self.choices:
            if 1 not in flags[first : first + count]:
                raise ValueError("an action mask allows no action")
            first += count
        return bytes(flags)
