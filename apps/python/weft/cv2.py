"""OpenCV's four Poisson edits. Every other name is OpenCV's own, if that is installed.

import weft.cv2 as cv2
"""

from __future__ import annotations

import functools
import importlib.util
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from weft._core.arrays import Array, host_array
from weft._core.functions import call

NORMAL_CLONE, MIXED_CLONE, MONOCHROME_TRANSFER = 1, 2, 3
NORMAL_CLONE_WIDE, MIXED_CLONE_WIDE, MONOCHROME_TRANSFER_WIDE = 9, 10, 11
_WIDE = 8


@functools.cache
def _opencv() -> Any:
    """None if it is not installed."""
    return importlib.import_module("cv2") if importlib.util.find_spec("cv2") else None


def __getattr__(name: str) -> Any:
    if name == "_Error":  # So that it can be pickled.
        return _error_type()
    if name == "__all__":
        own = [name for name in globals() if name.isupper()] + [
            "colorChange",
            "error",
            "illuminationChange",
            "seamlessClone",
            "textureFlattening",
        ]
        return [name for name in {*own, *dir(_opencv())} if not name.startswith("_")]
    if name.startswith("__") and name != "__version__":
        raise AttributeError(name)
    if (opencv := _opencv()) is not None:
        return getattr(opencv, name)
    if name == "error":
        return ValueError
    raise AttributeError(f"weft.cv2 takes '{name}' from OpenCV; install opencv-python")


@functools.cache
def _error_type() -> type[Exception]:
    """A script may catch either `cv2.error` or ValueError."""
    own = __getattr__("error")
    return own if own is ValueError else type("_Error", (ValueError, own), {})


def _picture(value: Any, name: str) -> Array:
    """Rows x columns x channels."""
    if value is None:
        raise _error_type()(
            f"{name} is None, as imread gives for a file that it cannot read"
        )
    picture = host_array(value, name)
    if picture.dtype == bool:
        picture = picture * np.uint8(255)
    if picture.ndim == 2:
        picture = picture[..., None]
    if (
        picture.dtype != np.uint8
        or picture.ndim != 3
        or picture.shape[2] not in (1, 3, 4)
    ):
        raise _error_type()(
            f"{name} must be a uint8 picture of 1, 3 or 4 channels, not {picture.dtype} of"
            f" the shape {picture.shape}; weft.poisson takes other types"
        )
    return picture


def _grey(picture: Array) -> Array:
    """As cv2.COLOR_BGR2GRAY, whose weights have 15 bits."""
    if picture.shape[2] == 1:
        return picture[..., 0]
    total = np.full(picture.shape[:2], 1 << 14, np.uint32)
    for channel, weight in enumerate((3735, 19235, 9798)):
        total += picture[..., channel] * np.uint32(weight)
    return (total >> 15).astype(np.uint8)


def _weights(mask: Any, source: Array) -> Array:
    if mask is None or np.size(mask) == 0:
        return np.full(source.shape[:2], 255, np.uint8)
    return _grey(_picture(mask, "mask"))


def _eroded(mask: Array, beyond: int) -> Array:
    """The least value in the 7x7 window round each pixel, with `beyond` outside the edges."""
    least = np.full((mask.shape[0] + 6, mask.shape[1] + 6), beyond, np.uint8)
    least[3:-3, 3:-3] = mask
    for shift in (1, 2, 3):  # The window grows to 2, 4 and 7 pixels.
        least = np.minimum(least[shift:], least[:-shift])
        least = np.minimum(least[:, shift:], least[:, :-shift])
    return least


def _extent(is_selected: Array) -> slice:
    """From the first to the last true item, where `is_selected` starts at index 1."""
    indices = np.flatnonzero(is_selected)
    return slice(int(indices[0]) + 1, int(indices[-1]) + 2)


def _solve(source: Array, target: Array, weights: Array, **options: Any) -> Array:
    """OpenCV solves over the whole picture, and holds only its outermost pixels fixed."""
    if min(weights.shape) <= 2:
        return target.copy()
    inner = np.zeros(weights.shape, np.uint8)
    inner[1:-1, 1:-1] = 255
    result: Array = call(
        "_poisson",
        source=source,
        mask=inner,
        target=target,
        weights=weights,
        select="light",
        progress=False,
        **options,
    )
    return result


def _blend(source: Array, target: Array, mask: Array, kind: int) -> Array:
    is_grey = kind == MONOCHROME_TRANSFER or target.shape[2] == 1
    return _solve(
        _grey(source) if is_grey else source[..., :3],
        target,
        _eroded(mask, 0),
        gradient="max" if kind == MIXED_CLONE else "src",
    )


def _delivered(result: Array, given: Any) -> Array:
    """OpenCV writes into the array that it is given, if that fits."""
    is_usable = isinstance(given, np.ndarray) and given.flags.writeable
    if is_usable and (given.shape, given.dtype) == (result.shape, result.dtype):
        given[...] = result
        return np.asarray(given)
    return result


def _edit(src: Any, mask: Any, dst: Any, **options: Any) -> Array:
    picture = _picture(src, "src")
    weights = _weights(mask, picture)
    if weights.shape != picture.shape[:2]:
        raise _error_type()("the mask must have the size of src")
    colours = picture[..., :3]
    result = picture.copy()
    try:
        result[..., :3] = _solve(
            colours * (weights[..., None] > 0),
            colours,
            _eroded(weights, 255),
            **options,
        )
    except ValueError as failure:
        raise _error_type()(str(failure)) from None
    return _delivered(result.reshape(np.shape(src)), dst)


def colorChange(
    src: Any,
    mask: Any,
    dst: Any = None,
    red_mul: float = 1.0,
    green_mul: float = 1.0,
    blue_mul: float = 1.0,
) -> Array:
    """Multiplies each channel's gradients where `mask` selects. `src` is in the order B, G, R."""
    return _edit(src, mask, dst, edit="recolour", gains=(blue_mul, green_mul, red_mul))


def illuminationChange(
    src: Any, mask: Any, dst: Any = None, alpha: float = 0.2, beta: float = 0.4
) -> Array:
    """Multiplies each gradient by (alpha / its length) ** beta where `mask` selects."""
    return _edit(src, mask, dst, edit="relight", alpha=alpha, beta=beta)


def textureFlattening(
    src: Any,
    mask: Any,
    dst: Any = None,
    low_threshold: float = 30,
    high_threshold: float = 45,
    kernel_size: int = 3,
) -> Array:
    """Keeps only the gradients at Canny's edges where `mask` selects."""
    thresholds = low_threshold, high_threshold
    return _edit(
        src, mask, dst, edit="flatten", thresholds=thresholds, aperture=kernel_size
    )


def seamlessClone(
    src: Any, dst: Any, mask: Any, p: Sequence[int], flags: int, blend: Any = None
) -> Array:
    """Blends the part of `src` that `mask` selects into a copy of `dst`, centred at `p` = (x, y).

    The result is within two levels of OpenCV's. Unlike OpenCV, it leaves `mask` unchanged.
    """
    source, target = _picture(src, "src"), _picture(dst, "dst")
    weights = _weights(mask, source)
    kind = operator.index(flags) & ~_WIDE
    if kind not in (NORMAL_CLONE, MIXED_CLONE, MONOCHROME_TRANSFER):
        raise _error_type()(f"flags must be 1, 2, 3, 9, 10 or 11, not {flags}")
    x, y = map(operator.index, p)

    result = target.copy()
    inside = weights[1:-1, 1:-1]  # The mask's outermost pixels never count.
    selected_rows = inside.max(axis=1, initial=0)
    if selected_rows.any():
        rows, columns = _extent(selected_rows), _extent(inside.max(axis=0))
        height, width = rows.stop - rows.start, columns.stop - columns.start
        if flags & _WIDE:
            top = y - weights.shape[0] // 2 + rows.start
            left = x - weights.shape[1] // 2 + columns.start
        else:
            top, left = y - height // 2, x - width // 2
        if rows.stop > source.shape[0] or columns.stop > source.shape[1]:
            raise _error_type()("the mask selects pixels beyond the edge of src")
        if not (
            0 <= top <= target.shape[0] - height
            and 0 <= left <= target.shape[1] - width
        ):
            raise _error_type()(
                f"the mask's box of {width}x{height} at {left},{top} leaves dst, which is"
                f" {target.shape[1]}x{target.shape[0]}; move p, or use weft.poisson, which clips"
            )
        box = result[top : top + height, left : left + width, :3]
        box[...] = _blend(source[rows, columns], box, weights[rows, columns], kind)

    return _delivered(result.reshape(np.shape(dst)), blend)
