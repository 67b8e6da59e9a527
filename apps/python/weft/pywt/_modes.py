"""What lies beyond the ends of a signal."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from weft._core import messages
from weft._core.arrays import Array

Mode = str | int

# In the order of PyWavelets' numbers.
NAMES = "zero symmetric constant smooth periodic periodization reflect antisymmetric antireflect".split()
OLD_NAMES = {
    "zpd": "zero",
    "cpd": "constant",
    "sym": "symmetric",
    "ppd": "periodic",
    "sp1": "smooth",
    "per": "periodization",
}

# The kernels number the modes in the order of the choices of `weft dwt --mode`.
KERNEL_NAMES = "zero constant symmetric reflect periodic smooth antisymmetric antireflect periodization".split()
KERNEL_MODES = {name: number for number, name in enumerate(KERNEL_NAMES)}
ZERO, SMOOTH = KERNEL_MODES["zero"], KERNEL_MODES["smooth"]


def name_of(mode: Mode) -> str:
    if not isinstance(mode, str):
        if not 0 <= operator.index(mode) < len(NAMES):
            raise ValueError(
                f"Invalid mode {mode}; the numbers are 0 to {len(NAMES) - 1}"
            )
        return NAMES[mode]
    if mode in OLD_NAMES:
        messages.warn(
            f"the mode {mode} is now called {OLD_NAMES[mode]}", DeprecationWarning
        )
        return OLD_NAMES[mode]
    if mode not in NAMES:
        raise ValueError(f"Unknown mode name '{mode}'; choose from {', '.join(NAMES)}")
    return mode


def kernel_mode(mode: Any) -> int:
    number = KERNEL_MODES.get(mode)
    return KERNEL_MODES[name_of(mode)] if number is None else number


class _Modes:
    """The names of the modes, and a number for each as an attribute."""

    modes = "zero constant symmetric periodic smooth periodization reflect antisymmetric antireflect".split()

    def from_object(self, mode: Mode) -> int:
        return NAMES.index(name_of(mode))

    def __getattr__(self, name: str) -> int:
        if name not in NAMES and name not in OLD_NAMES:
            raise AttributeError(f"there is no mode '{name}'")
        return self.from_object(name)


Modes = _Modes()


def pad_last_axis(x: Array, before: int, after: int, mode: str) -> Array:
    def padded(signal: Array, widths: tuple[int, int], how: Any, **more: Any) -> Array:
        return np.pad(signal, [(0, 0)] * (x.ndim - 1) + [widths], how, **more)

    samples = x.shape[-1]
    widths = before, after
    positions = np.arange(-before, samples + after)
    if mode == "periodization":
        return padded(padded(x, (0, samples % 2), "edge"), widths, "wrap")
    if mode == "antireflect":
        return padded(x, widths, "reflect", reflect_type="odd")
    if mode == "antisymmetric":
        mirrored = padded(x, widths, "symmetric")
        return np.where(positions // samples % 2 == 0, mirrored, -mirrored)
    if mode == "smooth":
        result = padded(x, widths, "edge")
        if samples > 1:
            steps = np.arange(1, max(widths) + 1).astype(x.dtype)
            result[..., :before] += (x[..., :1] - x[..., 1:2]) * steps[:before][::-1]
            result[..., before + samples :] += (x[..., -1:] - x[..., -2:-1]) * steps[
                :after
            ]
        return result
    numpys = {"zero": "constant", "constant": "edge", "periodic": "wrap"}
    return padded(x, widths, numpys.get(mode, mode))


def pad(x: Any, pad_widths: Any, mode: Mode) -> Array:
    """Extends an array as a transform would. `pad_widths` is as in numpy.pad."""
    result = np.asarray(x)
    widths = np.broadcast_to(np.round(pad_widths).astype(np.intp), (result.ndim, 2))
    if widths.size and widths.min() < 0:
        raise ValueError("pad_widths cannot be negative")
    name = name_of(mode)
    for axis, (before, after) in enumerate(widths):
        result = pad_last_axis(result.swapaxes(axis, -1), before, after, name)
        result = result.swapaxes(axis, -1)
    return np.ascontiguousarray(result)
