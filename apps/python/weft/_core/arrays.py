"""Brings users' arrays into the form that the compiled module takes, and results back."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
import numpy.typing as npt

from weft._core.description import SINGLE_ARRAY_KINDS, PortKind
from weft._core.options import plain
from weft._core.results import Mesh

Array = npt.NDArray[Any]
Data = tuple[Any, dict[str, Any], dict[str, Any]]  # See _native.pyi.

# DLPack's codes for main memory: plain, pinned by CUDA, and pinned by ROCm.
HOST_DEVICE_TYPES = (1, 3, 11)


def device_of(array: Any) -> int | None:
    """The number of the GPU that an array lies on. None if it is in main memory."""
    if isinstance(array, np.ndarray) or not hasattr(array, "__dlpack_device__"):
        return None
    device_type, number = array.__dlpack_device__()
    return None if device_type in HOST_DEVICE_TYPES else int(number)


def library_of(array: Any) -> str:
    """`torch` or `cupy` for their arrays, and `numpy` for all others."""
    if isinstance(array, np.ndarray):
        return "numpy"
    packages = [base.__module__.partition(".")[0] for base in type(array).__mro__]
    return next((name for name in ("torch", "cupy") if name in packages), "numpy")


def to_library(array: Any, library: str) -> Any:
    if library == "numpy" or (library == "cupy" and isinstance(array, np.ndarray)):
        return array
    return sys.modules[library].from_dlpack(array)


def stacked(frames: list[Any]) -> Any:
    return sys.modules[library_of(frames[0])].stack(frames)


def with_signs_applied(array: Any) -> Any:
    """PyTorch may note that a view is negated or conjugated, and DLPack would lose that note."""
    return array.resolve_conj().resolve_neg() if library_of(array) == "torch" else array


def host_array(value: Any, what: str, takes_complex: bool = False) -> Array:
    """A view if Weft can read the elements where they lie, and otherwise a copy."""
    if isinstance(value, str) or hasattr(value, "__fspath__"):
        raise TypeError(f"{what} must be an array; weft.read() reads one from a file")
    masked = sys.modules.get("numpy.ma")
    if masked is not None and masked.is_masked(value):
        raise ValueError(f"{what} has masked elements; give them values with filled()")
    if isinstance(value, np.ndarray) or not hasattr(value, "__dlpack__"):
        array = np.asarray(memoryview(value) if isinstance(value, bytes) else value)
    else:
        try:
            array = np.from_dlpack(with_signs_applied(value))
        except (BufferError, RuntimeError) as refusal:
            raise TypeError(f"{what} cannot be read: {refusal}") from refusal

    dtype = array.dtype
    if dtype.kind not in ("biufc" if takes_complex else "biuf"):
        given = dtype if isinstance(value, np.ndarray) else type(value).__name__
        numbers = "numbers" if takes_complex else "real numbers"
        raise TypeError(f"{what} must be an array of {numbers}, not {given}")
    if not 1 <= array.ndim <= 6:
        raise ValueError(f"{what} must have 1 to 6 axes, not {array.ndim}")
    if dtype.kind == "f" and dtype.itemsize not in (4, 8):
        return array.astype(np.float32 if dtype.itemsize < 4 else np.float64)
    if dtype.kind == "c" and dtype.itemsize > 16:
        return array.astype(np.complex128)
    has_whole_strides = all(stride % dtype.itemsize == 0 for stride in array.strides)
    if dtype.isnative and array.flags.aligned and has_whole_strides:
        return array
    return array.astype(dtype.newbyteorder("="), order="C")


def native_array(value: Any, kind: int, what: str, stream: int | None) -> Any:
    """An array on a GPU is handed over on `stream`, which then waits for the work that fills it."""
    if device_of(value) is None:
        return host_array(value, what, kind in (PortKind.ARRAY, PortKind.ARRAYS))
    try:
        return with_signs_applied(value).__dlpack__(stream=stream)
    except BufferError as refusal:
        raise TypeError(f"{what} cannot be read: {refusal}") from refusal


def arrays_in(value: Any) -> list[Any]:
    return list(value.values()) if isinstance(value, Mapping) else [value]


def is_colour_picture(array: Any) -> bool:
    shape: tuple[int, ...] = getattr(array, "shape", ())
    return len(shape) == 3 and shape[2] == 3 and min(shape[:2]) > 4


def to_data(value: Any, kind: int, what: str, stream: int | None = None) -> Data:
    if isinstance(value, Mesh):
        value = value.arrays
    if kind in SINGLE_ARRAY_KINDS:
        array = native_array(value, kind, what, stream)
        has_channels = kind == PortKind.ARRAY and is_colour_picture(
            array if isinstance(array, np.ndarray) else value
        )
        return array, {}, {"channel-axis": 2} if has_channels else {}
    if not isinstance(value, Mapping):
        raise TypeError(f"{what} must be a dict of arrays, not {type(value).__name__}")
    named = {
        str(name): native_array(array, kind, f"'{name}' of {what}", stream)
        for name, array in value.items()
    }
    return (
        None,
        named,
        plain(getattr(value, "attributes", {}), f"an attribute of {what}"),
    )
