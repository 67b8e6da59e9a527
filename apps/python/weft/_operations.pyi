"""The functions of the operations. `python -m weft.stubs` has written this file."""
# ruff: noqa
# fmt: off

from collections.abc import Callable, Iterator, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypeAlias, overload

import numpy.typing as npt

from weft._core.policy import Policy
from weft._core.results import Arrays, Frame, Mesh, Progress, Report

ArrayLike: TypeAlias = npt.ArrayLike | Iterator[npt.ArrayLike]  # An iterator is a clip.
Array: TypeAlias = npt.NDArray[Any] | Any  # Arrays of PyTorch and CuPy give results of their kind.

__all__ = ['cartpole', 'cwt', 'denoise', 'dtcwt', 'dwt', 'export', 'fill', 'flatten', 'flip', 'fsdwt', 'idtcwt', 'idwt', 'ifsdwt', 'imra', 'integrate', 'istarlet', 'iswt', 'iwpt', 'mesh', 'mra', 'play', 'poisson', 'pong', 'ppo', 'recolour', 'relight', 'starlet', 'swt', 'tile', 'wpt']

@overload
def cartpole(
    actions: ArrayLike | None = None,
    *,
    environments: int = 1,
    first: int = 0,
    seed: int = 0,
    steps: int = 1,
    autoreset: Literal['same-step', 'next-step'] = 'same-step',
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Array:
    'An environment: balances a pole on a cart.'

@overload
def cartpole(
    actions: ArrayLike | None = None,
    *,
    environments: int = 1,
    first: int = 0,
    seed: int = 0,
    steps: int = 1,
    autoreset: Literal['same-step', 'next-step'] = 'same-step',
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def cwt(
    input: ArrayLike,
    *,
    wavelet: str = 'cmor1.5-1.0',
    band: Sequence[float] | None = None,
    voices: int | None = None,
    frequencies: Sequence[float] | None = None,
    scales: Sequence[float] | None = None,
    sample_rate: float | None = None,
    step: int = 1,
    axis: int | None = None,
    method: Literal['accurate', 'pywt'] = 'accurate',
    bounds: Sequence[float] | None = None,
    resolution: int | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    spread_nans: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Arrays:
    "Finds a signal's frequencies over time, with wavelets."

@overload
def cwt(
    input: ArrayLike,
    *,
    wavelet: str = 'cmor1.5-1.0',
    band: Sequence[float] | None = None,
    voices: int | None = None,
    frequencies: Sequence[float] | None = None,
    scales: Sequence[float] | None = None,
    sample_rate: float | None = None,
    step: int = 1,
    axis: int | None = None,
    method: Literal['accurate', 'pywt'] = 'accurate',
    bounds: Sequence[float] | None = None,
    resolution: int | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    spread_nans: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def denoise(
    input: ArrayLike,
    noise_map: ArrayLike | None = None,
    *,
    method: Literal['bayes', 'visu', 'best'] = 'bayes',
    strength: float = 1.0,
    luma: float | None = None,
    chroma: float | None = None,
    sigma: float | None = None,
    noise: Literal['white', 'photon', 'coloured'] = 'white',
    gain: float | None = None,
    offset: float = 0.0,
    fill_holes: bool = False,
    transform: Literal['dwt', 'swt', 'dtcwt', 'starlet', 'wpt'] | None = None,
    threshold: Literal['soft', 'hard', 'garrote'] = 'soft',
    shifts: int = 0,
    keep: float | None = None,
    wavelet: str | None = None,
    levels: int | None = None,
    mode: Literal['zero', 'constant', 'symmetric', 'reflect', 'periodic', 'smooth', 'antisymmetric', 'antireflect', 'periodization'] | None = None,
    axes: Sequence[int] | None = None,
    dec_lo: Sequence[float] | None = None,
    dec_hi: Sequence[float] | None = None,
    rec_lo: Sequence[float] | None = None,
    rec_hi: Sequence[float] | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    inexact: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Array:
    'Removes noise by shrinking wavelet coefficients.'

@overload
def denoise(
    input: ArrayLike,
    noise_map: ArrayLike | None = None,
    *,
    method: Literal['bayes', 'visu', 'best'] = 'bayes',
    strength: float = 1.0,
    luma: float | None = None,
    chroma: float | None = None,
    sigma: float | None = None,
    noise: Literal['white', 'photon', 'coloured'] = 'white',
    gain: float | None = None,
    offset: float = 0.0,
    fill_holes: bool = False,
    transform: Literal['dwt', 'swt', 'dtcwt', 'starlet', 'wpt'] | None = None,
    threshold: Literal['soft', 'hard', 'garrote'] = 'soft',
    shifts: int = 0,
    keep: float | None = None,
    wavelet: str | None = None,
    levels: int | None = None,
    mode: Literal['zero', 'constant', 'symmetric', 'reflect', 'periodic', 'smooth', 'antisymmetric', 'antireflect', 'periodization'] | None = None,
    axes: Sequence[int] | None = None,
    dec_lo: Sequence[float] | None = None,
    dec_hi: Sequence[float] | None = None,
    rec_lo: Sequence[float] | None = None,
    rec_hi: Sequence[float] | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    inexact: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def dtcwt(
    input: ArrayLike,
    *,
    levels: int | None = None,
    axes: Sequence[int] | None = None,
    biort: Literal['near_sym_a', 'near_sym_b', 'antonini', 'legall'] = 'near_sym_a',
    qshift: Literal['qshift_06', 'qshift_b', 'qshift_d'] = 'qshift_b',
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    spread_nans: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Arrays:
    'Splits an array into complex bands of six directions.'

@overload
def dtcwt(
    input: ArrayLike,
    *,
    levels: int | None = None,
    axes: Sequence[int] | None = None,
    biort: Literal['near_sym_a', 'near_sym_b', 'antonini', 'legall'] = 'near_sym_a',
    qshift: Literal['qshift_06', 'qshift_b', 'qshift_d'] = 'qshift_b',
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    spread_nans: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def dwt(
    input: ArrayLike,
    *,
    wavelet: str | None = None,
    levels: int | None = None,
    mode: Literal['zero', 'constant', 'symmetric', 'reflect', 'periodic', 'smooth', 'antisymmetric', 'antireflect', 'periodization'] | None = None,
    axes: Sequence[int] | None = None,
    dec_lo: Sequence[float] | None = None,
    dec_hi: Sequence[float] | None = None,
    rec_lo: Sequence[float] | None = None,
    rec_hi: Sequence[float] | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    inexact: bool = False,
    wavelets: Sequence[str] | None = None,
    modes: Sequence[Literal['zero', 'constant', 'symmetric', 'reflect', 'periodic', 'smooth', 'antisymmetric', 'antireflect', 'periodization']] | None = None,
    adjoint: bool = False,
    variant: Literal['fused', 'row-column', 'transposed', 'reordered', 'blocked', 'tiled'] = 'fused',
    spread_nans: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Arrays:
    'Splits an array into wavelet bands.'

@overload
def dwt(
    input: ArrayLike,
    *,
    wavelet: str | None = None,
    levels: int | None = None,
    mode: Literal['zero', 'constant', 'symmetric', 'reflect', 'periodic', 'smooth', 'antisymmetric', 'antireflect', 'periodization'] | None = None,
    axes: Sequence[int] | None = None,
    dec_lo: Sequence[float] | None = None,
    dec_hi: Sequence[float] | None = None,
    rec_lo: Sequence[float] | None = None,
    rec_hi: Sequence[float] | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    inexact: bool = False,
    wavelets: Sequence[str] | None = None,
    modes: Sequence[Literal['zero', 'constant', 'symmetric', 'reflect', 'periodic', 'smooth', 'antisymmetric', 'antireflect', 'periodization']] | None = None,
    adjoint: bool = False,
    variant: Literal['fused', 'row-column', 'transposed', 'reordered', 'blocked', 'tiled'] = 'fused',
    spread_nans: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def export(
    policy: Mapping[str, ArrayLike],
    *,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Policy:
    'Writes a trained policy as an ONNX model.'

@overload
def export(
    policy: Mapping[str, ArrayLike],
    *,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def fill(
    input: ArrayLike,
    mask: ArrayLike,
    track: Mapping[str, ArrayLike] | None = None,
    *,
    at: Sequence[int] | None = None,
    select: Literal['auto', 'light', 'dark', 'nonzero', 'alpha'] = 'auto',
    matte: bool = False,
    feather: float = 0.0,
    linear: bool = False,
    steady: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    range: Sequence[float] | None = None,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Array:
    'Removes a blemish, and fills its place smoothly.'

@overload
def fill(
    input: ArrayLike,
    mask: ArrayLike,
    track: Mapping[str, ArrayLike] | None = None,
    *,
    at: Sequence[int] | None = None,
    select: Literal['auto', 'light', 'dark', 'nonzero', 'alpha'] = 'auto',
    matte: bool = False,
    feather: float = 0.0,
    linear: bool = False,
    steady: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    range: Sequence[float] | None = None,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def flatten(
    input: ArrayLike,
    mask: ArrayLike | None = None,
    track: Mapping[str, ArrayLike] | None = None,
    *,
    at: Sequence[int] | None = None,
    select: Literal['auto', 'light', 'dark', 'nonzero', 'alpha'] = 'auto',
    matte: bool = False,
    feather: float = 0.0,
    thresholds: Sequence[float] = (30.0, 45.0),
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    range: Sequence[float] | None = None,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Array:
    "Smooths away an image's texture, and keeps its edges."

@overload
def flatten(
    input: ArrayLike,
    mask: ArrayLike | None = None,
    track: Mapping[str, ArrayLike] | None = None,
    *,
    at: Sequence[int] | None = None,
    select: Literal['auto', 'light', 'dark', 'nonzero', 'alpha'] = 'auto',
    matte: bool = False,
    feather: float = 0.0,
    thresholds: Sequence[float] = (30.0, 45.0),
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    range: Sequence[float] | None = None,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def flip(
    meshes: Mapping[str, ArrayLike] | None = None,
    resume_from: Mapping[str, ArrayLike] | None = None,
    *,
    frames: int = 60,
    resolution: Sequence[int],
    cell_size: float = 0.125,
    origin: Sequence[float] = (0.0, 0.0, 0.0),
    gravity: Sequence[float] = (0.0, -9.81, 0.0),
    fps: float = 30.0,
    liquid: Sequence[Mapping[str, Any]] | None = None,
    obstacle: Sequence[Mapping[str, Any]] | None = None,
    inflow: Sequence[Mapping[str, Any]] | None = None,
    outflow: Sequence[Mapping[str, Any]] | None = None,
    open: Sequence[Literal['-x', '+x', '-y', '+y', '-z', '+z']] | None = None,
    viscosity: float = 0.0,
    no_slip: bool = False,
    surface_tension: float = 0.0,
    narrow_band: bool = False,
    attributes: Sequence[Literal['id', 'age', 'colour']] | None = None,
    whitewater: Mapping[str, Any] | None = None,
    seed: int = 0,
    transfer: Literal['flip', 'apic'] = 'flip',
    blend: float = 0.95,
    sampling: Literal['trilinear', 'tricubic'] = 'trilinear',
    cfl: float = 5.0,
    volume_correction: float = 0.7,
    tolerance: float = 0.0001,
    density: float = 1000.0,
    probe: Sequence[Mapping[str, Any]] | None = None,
    mesh_scale: int = 2,
    surface_level: float = 0.5,
    preview_width: int = 640,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Iterator[Frame]:
    'Simulates a liquid, and bakes its frames.'

@overload
def flip(
    meshes: Mapping[str, ArrayLike] | None = None,
    resume_from: Mapping[str, ArrayLike] | None = None,
    *,
    frames: int = 60,
    resolution: Sequence[int],
    cell_size: float = 0.125,
    origin: Sequence[float] = (0.0, 0.0, 0.0),
    gravity: Sequence[float] = (0.0, -9.81, 0.0),
    fps: float = 30.0,
    liquid: Sequence[Mapping[str, Any]] | None = None,
    obstacle: Sequence[Mapping[str, Any]] | None = None,
    inflow: Sequence[Mapping[str, Any]] | None = None,
    outflow: Sequence[Mapping[str, Any]] | None = None,
    open: Sequence[Literal['-x', '+x', '-y', '+y', '-z', '+z']] | None = None,
    viscosity: float = 0.0,
    no_slip: bool = False,
    surface_tension: float = 0.0,
    narrow_band: bool = False,
    attributes: Sequence[Literal['id', 'age', 'colour']] | None = None,
    whitewater: Mapping[str, Any] | None = None,
    seed: int = 0,
    transfer: Literal['flip', 'apic'] = 'flip',
    blend: float = 0.95,
    sampling: Literal['trilinear', 'tricubic'] = 'trilinear',
    cfl: float = 5.0,
    volume_correction: float = 0.7,
    tolerance: float = 0.0001,
    density: float = 1000.0,
    probe: Sequence[Mapping[str, Any]] | None = None,
    mesh_scale: int = 2,
    surface_level: float = 0.5,
    preview_width: int = 640,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Iterator[Frame]: ...

@overload
def fsdwt(
    input: ArrayLike,
    *,
    wavelet: str | None = None,
    levels: int | None = None,
    mode: Literal['zero', 'constant', 'symmetric', 'reflect', 'periodic', 'smooth', 'antisymmetric', 'antireflect', 'periodization'] | None = None,
    axes: Sequence[int] | None = None,
    dec_lo: Sequence[float] | None = None,
    dec_hi: Sequence[float] | None = None,
    rec_lo: Sequence[float] | None = None,
    rec_hi: Sequence[float] | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    inexact: bool = False,
    depths: Sequence[int] | None = None,
    wavelets: Sequence[str] | None = None,
    modes: Sequence[Literal['zero', 'constant', 'symmetric', 'reflect', 'periodic', 'smooth', 'antisymmetric', 'antireflect', 'periodization']] | None = None,
    spread_nans: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Arrays:
    'Splits an array into bands, one axis at a time.'

@overload
def fsdwt(
    input: ArrayLike,
    *,
    wavelet: str | None = None,
    levels: int | None = None,
    mode: Literal['zero', 'constant', 'symmetric', 'reflect', 'periodic', 'smooth', 'antisymmetric', 'antireflect', 'periodization'] | None = None,
    axes: Sequence[int] | None = None,
    dec_lo: Sequence[float] | None = None,
    dec_hi: Sequence[float] | None = None,
    rec_lo: Sequence[float] | None = None,
    rec_hi: Sequence[float] | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    inexact: bool = False,
    depths: Sequence[int] | None = None,
    wavelets: Sequence[str] | None = None,
    modes: Sequence[Literal['zero', 'constant', 'symmetric', 'reflect', 'periodic', 'smooth', 'antisymmetric', 'antireflect', 'periodization']] | None = None,
    spread_nans: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def idtcwt(
    input: Mapping[str, ArrayLike],
    *,
    gains: Sequence[float] | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Array:
    'Rebuilds an array from the bands of dtcwt.'

@overload
def idtcwt(
    input: Mapping[str, ArrayLike],
    *,
    gains: Sequence[float] | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def idwt(
    input: ArrayLike | Mapping[str, ArrayLike] | None = None,
    *,
    packed: ArrayLike | None = None,
    wavelet: str | None = None,
    levels: int | None = None,
    mode: Literal['zero', 'constant', 'symmetric', 'reflect', 'periodic', 'smooth', 'antisymmetric', 'antireflect', 'periodization'] | None = None,
    axes: Sequence[int] | None = None,
    dec_lo: Sequence[float] | None = None,
    dec_hi: Sequence[float] | None = None,
    rec_lo: Sequence[float] | None = None,
    rec_hi: Sequence[float] | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    inexact: bool = False,
    wavelets: Sequence[str] | None = None,
    modes: Sequence[Literal['zero', 'constant', 'symmetric', 'reflect', 'periodic', 'smooth', 'antisymmetric', 'antireflect', 'periodization']] | None = None,
    gains: Sequence[float] | None = None,
    adjoint: bool = False,
    shape: Sequence[int] | None = None,
    integers: Literal['uint8', 'int16', 'uint16', 'int32'] | None = None,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Array:
    'Rebuilds an array from its wavelet bands.'

@overload
def idwt(
    input: ArrayLike | Mapping[str, ArrayLike] | None = None,
    *,
    packed: ArrayLike | None = None,
    wavelet: str | None = None,
    levels: int | None = None,
    mode: Literal['zero', 'constant', 'symmetric', 'reflect', 'periodic', 'smooth', 'antisymmetric', 'antireflect', 'periodization'] | None = None,
    axes: Sequence[int] | None = None,
    dec_lo: Sequence[float] | None = None,
    dec_hi: Sequence[float] | None = None,
    rec_lo: Sequence[float] | None = None,
    rec_hi: Sequence[float] | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    inexact: bool = False,
    wavelets: Sequence[str] | None = None,
    modes: Sequence[Literal['zero', 'constant', 'symmetric', 'reflect', 'periodic', 'smooth', 'antisymmetric', 'antireflect', 'periodization']] | None = None,
    gains: Sequence[float] | None = None,
    adjoint: bool = False,
    shape: Sequence[int] | None = None,
    integers: Literal['uint8', 'int16', 'uint16', 'int32'] | None = None,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def ifsdwt(
    input: Mapping[str, ArrayLike],
    *,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    inexact: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Array:
    'Rebuilds an array from the bands of fsdwt.'

@overload
def ifsdwt(
    input: Mapping[str, ArrayLike],
    *,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    inexact: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def imra(
    input: Mapping[str, ArrayLike],
    *,
    gains: Sequence[float] | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Array:
    'Rebuilds an array from the bands of mra.'

@overload
def imra(
    input: Mapping[str, ArrayLike],
    *,
    gains: Sequence[float] | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def integrate(
    dx: ArrayLike | None = None,
    dy: ArrayLike | None = None,
    laplacian: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    target: ArrayLike | None = None,
    *,
    select: Literal['auto', 'light', 'dark', 'nonzero', 'alpha'] = 'auto',
    centred: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Array:
    'Finds the array that has a gradient or a Laplacian.'

@overload
def integrate(
    dx: ArrayLike | None = None,
    dy: ArrayLike | None = None,
    laplacian: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    target: ArrayLike | None = None,
    *,
    select: Literal['auto', 'light', 'dark', 'nonzero', 'alpha'] = 'auto',
    centred: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def istarlet(
    input: ArrayLike | Mapping[str, ArrayLike] | None = None,
    *,
    stack: ArrayLike | None = None,
    gains: Sequence[float] | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Array:
    'Rebuilds an array from the bands of starlet.'

@overload
def istarlet(
    input: ArrayLike | Mapping[str, ArrayLike] | None = None,
    *,
    stack: ArrayLike | None = None,
    gains: Sequence[float] | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def iswt(
    input: Mapping[str, ArrayLike],
    *,
    gains: Sequence[float] | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    inexact: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Array:
    'Rebuilds an array from the bands of swt.'

@overload
def iswt(
    input: Mapping[str, ArrayLike],
    *,
    gains: Sequence[float] | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    inexact: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def iwpt(
    input: Mapping[str, ArrayLike],
    *,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    inexact: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Array:
    'Rebuilds an array from the bands of wpt.'

@overload
def iwpt(
    input: Mapping[str, ArrayLike],
    *,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    inexact: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def mesh(
    particles: str | PathLike[str],
    meshes: Mapping[str, ArrayLike] | None = None,
    *,
    mesh_scale: int = 2,
    surface_level: float = 0.5,
    preview_width: int = 640,
    resolution: Sequence[int] | None = None,
    cell_size: float = 0.125,
    origin: Sequence[float] = (0.0, 0.0, 0.0),
    gravity: Sequence[float] = (0.0, -9.81, 0.0),
    fps: float = 30.0,
    liquid: Sequence[Mapping[str, Any]] | None = None,
    obstacle: Sequence[Mapping[str, Any]] | None = None,
    inflow: Sequence[Mapping[str, Any]] | None = None,
    outflow: Sequence[Mapping[str, Any]] | None = None,
    open: Sequence[Literal['-x', '+x', '-y', '+y', '-z', '+z']] | None = None,
    viscosity: float = 0.0,
    no_slip: bool = False,
    surface_tension: float = 0.0,
    narrow_band: bool = False,
    attributes: Sequence[Literal['id', 'age', 'colour']] | None = None,
    whitewater: Mapping[str, Any] | None = None,
    seed: int = 0,
    transfer: Literal['flip', 'apic'] = 'flip',
    blend: float = 0.95,
    sampling: Literal['trilinear', 'tricubic'] = 'trilinear',
    cfl: float = 5.0,
    volume_correction: float = 0.7,
    tolerance: float = 0.0001,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Iterator[Frame]:
    "Meshes the particles of a liquid's bake again."

@overload
def mesh(
    particles: str | PathLike[str],
    meshes: Mapping[str, ArrayLike] | None = None,
    *,
    mesh_scale: int = 2,
    surface_level: float = 0.5,
    preview_width: int = 640,
    resolution: Sequence[int] | None = None,
    cell_size: float = 0.125,
    origin: Sequence[float] = (0.0, 0.0, 0.0),
    gravity: Sequence[float] = (0.0, -9.81, 0.0),
    fps: float = 30.0,
    liquid: Sequence[Mapping[str, Any]] | None = None,
    obstacle: Sequence[Mapping[str, Any]] | None = None,
    inflow: Sequence[Mapping[str, Any]] | None = None,
    outflow: Sequence[Mapping[str, Any]] | None = None,
    open: Sequence[Literal['-x', '+x', '-y', '+y', '-z', '+z']] | None = None,
    viscosity: float = 0.0,
    no_slip: bool = False,
    surface_tension: float = 0.0,
    narrow_band: bool = False,
    attributes: Sequence[Literal['id', 'age', 'colour']] | None = None,
    whitewater: Mapping[str, Any] | None = None,
    seed: int = 0,
    transfer: Literal['flip', 'apic'] = 'flip',
    blend: float = 0.95,
    sampling: Literal['trilinear', 'tricubic'] = 'trilinear',
    cfl: float = 5.0,
    volume_correction: float = 0.7,
    tolerance: float = 0.0001,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Iterator[Frame]: ...

@overload
def mra(
    input: ArrayLike,
    *,
    wavelet: str | None = None,
    levels: int | None = None,
    mode: Literal['zero', 'constant', 'symmetric', 'reflect', 'periodic', 'smooth', 'antisymmetric', 'antireflect', 'periodization'] | None = None,
    axes: Sequence[int] | None = None,
    dec_lo: Sequence[float] | None = None,
    dec_hi: Sequence[float] | None = None,
    rec_lo: Sequence[float] | None = None,
    rec_hi: Sequence[float] | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    inexact: bool = False,
    transform: Literal['swt', 'dwt'] = 'swt',
    wavelets: Sequence[str] | None = None,
    modes: Sequence[Literal['zero', 'constant', 'symmetric', 'reflect', 'periodic', 'smooth', 'antisymmetric', 'antireflect', 'periodization']] | None = None,
    spread_nans: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Arrays:
    'Splits an array into parts that add up to it.'

@overload
def mra(
    input: ArrayLike,
    *,
    wavelet: str | None = None,
    levels: int | None = None,
    mode: Literal['zero', 'constant', 'symmetric', 'reflect', 'periodic', 'smooth', 'antisymmetric', 'antireflect', 'periodization'] | None = None,
    axes: Sequence[int] | None = None,
    dec_lo: Sequence[float] | None = None,
    dec_hi: Sequence[float] | None = None,
    rec_lo: Sequence[float] | None = None,
    rec_hi: Sequence[float] | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    inexact: bool = False,
    transform: Literal['swt', 'dwt'] = 'swt',
    wavelets: Sequence[str] | None = None,
    modes: Sequence[Literal['zero', 'constant', 'symmetric', 'reflect', 'periodic', 'smooth', 'antisymmetric', 'antireflect', 'periodization']] | None = None,
    spread_nans: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def play(
    policy: Mapping[str, ArrayLike],
    *,
    episodes: int = 10,
    max_steps: int = 100000,
    cut_long_episodes: bool = False,
    sample: bool = False,
    seed: int = 0,
    observation: str | None = None,
    screen_size: int | None = None,
    frame_stack: int | None = None,
    environment_options: Sequence[str] | None = None,
    environment_backend: str = '',
    environment: str | Callable[[], Any] = '',
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Array:
    'Scores a trained policy, and records a game.'

@overload
def play(
    policy: Mapping[str, ArrayLike],
    *,
    episodes: int = 10,
    max_steps: int = 100000,
    cut_long_episodes: bool = False,
    sample: bool = False,
    seed: int = 0,
    observation: str | None = None,
    screen_size: int | None = None,
    frame_stack: int | None = None,
    environment_options: Sequence[str] | None = None,
    environment_backend: str = '',
    environment: str | Callable[[], Any] = '',
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def poisson(
    source: ArrayLike,
    mask: ArrayLike | None = None,
    target: ArrayLike | None = None,
    track: Mapping[str, ArrayLike] | None = None,
    *,
    from_: Sequence[int] | None = None,
    at: Sequence[int] = (0, 0),
    scale: float = 1.0,
    rotate: float = 0.0,
    flip: Literal['none', 'horizontal', 'vertical', 'both'] = 'none',
    select: Literal['auto', 'light', 'dark', 'nonzero', 'alpha'] = 'auto',
    matte: bool = False,
    feather: float = 0.0,
    fill_overhang: bool = False,
    luma: bool = False,
    gradient: Literal['src', 'avg', 'max'] = 'src',
    keep_colours: float = 0.0,
    monochrome: bool = False,
    linear: bool = False,
    steady: bool = False,
    method: Literal['multigrid', 'equ', 'grid'] = 'multigrid',
    iterations: int | None = None,
    sweep: Literal['jacobi', 'red-black'] | None = None,
    grid_x: int = 0,
    grid_y: int = 0,
    residual_interval: int = 0,
    mpi_sync_interval: int | None = None,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    range: Sequence[float] | None = None,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Array:
    'Blends a patch of one image into another without a seam.'

@overload
def poisson(
    source: ArrayLike,
    mask: ArrayLike | None = None,
    target: ArrayLike | None = None,
    track: Mapping[str, ArrayLike] | None = None,
    *,
    from_: Sequence[int] | None = None,
    at: Sequence[int] = (0, 0),
    scale: float = 1.0,
    rotate: float = 0.0,
    flip: Literal['none', 'horizontal', 'vertical', 'both'] = 'none',
    select: Literal['auto', 'light', 'dark', 'nonzero', 'alpha'] = 'auto',
    matte: bool = False,
    feather: float = 0.0,
    fill_overhang: bool = False,
    luma: bool = False,
    gradient: Literal['src', 'avg', 'max'] = 'src',
    keep_colours: float = 0.0,
    monochrome: bool = False,
    linear: bool = False,
    steady: bool = False,
    method: Literal['multigrid', 'equ', 'grid'] = 'multigrid',
    iterations: int | None = None,
    sweep: Literal['jacobi', 'red-black'] | None = None,
    grid_x: int = 0,
    grid_y: int = 0,
    residual_interval: int = 0,
    mpi_sync_interval: int | None = None,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    range: Sequence[float] | None = None,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def pong(
    actions: ArrayLike | None = None,
    *,
    environments: int = 1,
    first: int = 0,
    seed: int = 0,
    steps: int = 1,
    autoreset: Literal['same-step', 'next-step'] = 'same-step',
    observation: Literal['state', 'pixels'] = 'state',
    screen_size: int = 84,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Array:
    "An environment: a game like Atari's Pong."

@overload
def pong(
    actions: ArrayLike | None = None,
    *,
    environments: int = 1,
    first: int = 0,
    seed: int = 0,
    steps: int = 1,
    autoreset: Literal['same-step', 'next-step'] = 'same-step',
    observation: Literal['state', 'pixels'] = 'state',
    screen_size: int = 84,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def ppo(
    resume_from: Mapping[str, ArrayLike] | None = None,
    *,
    observation: str | None = None,
    screen_size: int | None = None,
    frame_stack: int | None = None,
    environment_options: Sequence[str] | None = None,
    environment_backend: str = '',
    environment: str | Callable[[], Any],
    total_steps: int = 15000000,
    target_return: float | None = None,
    evaluate_every: int = 0,
    evaluation_episodes: int = 20,
    seed: int = 0,
    network: Literal['mlp', 'small-cnn', 'nature-cnn'] | None = None,
    hidden: Sequence[int] | None = None,
    environments: int | None = None,
    rollout_steps: int | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    optimizer: Literal['adam', 'sgd'] = 'adam',
    learning_rate: float | None = None,
    schedule: Literal['linear', 'cosine', 'constant'] = 'linear',
    max_kl: float | None = None,
    action_std: float = 1.0,
    noise_correlation: float | None = None,
    correlated_steps: int | None = None,
    gamma: float | None = None,
    lambda_: float = 0.95,
    clip: float = 0.2,
    value_weight: float = 0.5,
    entropy_weight: float | None = None,
    max_gradient_norm: float = 0.5,
    tf32: bool = False,
    precision: Literal['auto', 'float32'] = 'auto',
    normalize: bool = True,
    preempt: float = 0.6,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Policy:
    'Trains a policy by reinforcement learning.'

@overload
def ppo(
    resume_from: Mapping[str, ArrayLike] | None = None,
    *,
    observation: str | None = None,
    screen_size: int | None = None,
    frame_stack: int | None = None,
    environment_options: Sequence[str] | None = None,
    environment_backend: str = '',
    environment: str | Callable[[], Any],
    total_steps: int = 15000000,
    target_return: float | None = None,
    evaluate_every: int = 0,
    evaluation_episodes: int = 20,
    seed: int = 0,
    network: Literal['mlp', 'small-cnn', 'nature-cnn'] | None = None,
    hidden: Sequence[int] | None = None,
    environments: int | None = None,
    rollout_steps: int | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    optimizer: Literal['adam', 'sgd'] = 'adam',
    learning_rate: float | None = None,
    schedule: Literal['linear', 'cosine', 'constant'] = 'linear',
    max_kl: float | None = None,
    action_std: float = 1.0,
    noise_correlation: float | None = None,
    correlated_steps: int | None = None,
    gamma: float | None = None,
    lambda_: float = 0.95,
    clip: float = 0.2,
    value_weight: float = 0.5,
    entropy_weight: float | None = None,
    max_gradient_norm: float = 0.5,
    tf32: bool = False,
    precision: Literal['auto', 'float32'] = 'auto',
    normalize: bool = True,
    preempt: float = 0.6,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def recolour(
    input: ArrayLike,
    mask: ArrayLike | None = None,
    track: Mapping[str, ArrayLike] | None = None,
    *,
    at: Sequence[int] | None = None,
    select: Literal['auto', 'light', 'dark', 'nonzero', 'alpha'] = 'auto',
    matte: bool = False,
    feather: float = 0.0,
    gains: Sequence[float] = (1.5, 0.5, 0.5),
    linear: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    range: Sequence[float] | None = None,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Array:
    'Changes the colour of an object in an image.'

@overload
def recolour(
    input: ArrayLike,
    mask: ArrayLike | None = None,
    track: Mapping[str, ArrayLike] | None = None,
    *,
    at: Sequence[int] | None = None,
    select: Literal['auto', 'light', 'dark', 'nonzero', 'alpha'] = 'auto',
    matte: bool = False,
    feather: float = 0.0,
    gains: Sequence[float] = (1.5, 0.5, 0.5),
    linear: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    range: Sequence[float] | None = None,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def relight(
    input: ArrayLike,
    mask: ArrayLike | None = None,
    track: Mapping[str, ArrayLike] | None = None,
    *,
    at: Sequence[int] | None = None,
    select: Literal['auto', 'light', 'dark', 'nonzero', 'alpha'] = 'auto',
    matte: bool = False,
    feather: float = 0.0,
    alpha: float = 0.2,
    beta: float = 0.2,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    range: Sequence[float] | None = None,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Array:
    'Lifts shadows and softens highlights in an image.'

@overload
def relight(
    input: ArrayLike,
    mask: ArrayLike | None = None,
    track: Mapping[str, ArrayLike] | None = None,
    *,
    at: Sequence[int] | None = None,
    select: Literal['auto', 'light', 'dark', 'nonzero', 'alpha'] = 'auto',
    matte: bool = False,
    feather: float = 0.0,
    alpha: float = 0.2,
    beta: float = 0.2,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    range: Sequence[float] | None = None,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def starlet(
    input: ArrayLike,
    *,
    levels: int | None = None,
    mode: Literal['zero', 'constant', 'symmetric', 'reflect', 'periodic'] | None = None,
    axes: Sequence[int] | None = None,
    sigma: float | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    spread_nans: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Arrays:
    'Splits an array into isotropic scales, as astronomers do.'

@overload
def starlet(
    input: ArrayLike,
    *,
    levels: int | None = None,
    mode: Literal['zero', 'constant', 'symmetric', 'reflect', 'periodic'] | None = None,
    axes: Sequence[int] | None = None,
    sigma: float | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    spread_nans: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def swt(
    input: ArrayLike,
    *,
    wavelet: str | None = None,
    levels: int | None = None,
    axes: Sequence[int] | None = None,
    start_level: int = 0,
    trim_approx: bool = False,
    norm: bool = False,
    wavelets: Sequence[str] | None = None,
    dec_lo: Sequence[float] | None = None,
    dec_hi: Sequence[float] | None = None,
    rec_lo: Sequence[float] | None = None,
    rec_hi: Sequence[float] | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    inexact: bool = False,
    spread_nans: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Arrays:
    'Splits an array into stationary wavelet bands.'

@overload
def swt(
    input: ArrayLike,
    *,
    wavelet: str | None = None,
    levels: int | None = None,
    axes: Sequence[int] | None = None,
    start_level: int = 0,
    trim_approx: bool = False,
    norm: bool = False,
    wavelets: Sequence[str] | None = None,
    dec_lo: Sequence[float] | None = None,
    dec_hi: Sequence[float] | None = None,
    rec_lo: Sequence[float] | None = None,
    rec_hi: Sequence[float] | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    inexact: bool = False,
    spread_nans: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def tile(
    input: ArrayLike,
    *,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    range: Sequence[float] | None = None,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Array:
    'Makes a texture repeat without a seam.'

@overload
def tile(
    input: ArrayLike,
    *,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    range: Sequence[float] | None = None,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...

@overload
def wpt(
    input: ArrayLike,
    *,
    wavelet: str | None = None,
    levels: int | None = None,
    mode: Literal['zero', 'constant', 'symmetric', 'reflect', 'periodic', 'smooth', 'antisymmetric', 'antireflect', 'periodization'] | None = None,
    axes: Sequence[int] | None = None,
    dec_lo: Sequence[float] | None = None,
    dec_hi: Sequence[float] | None = None,
    rec_lo: Sequence[float] | None = None,
    rec_hi: Sequence[float] | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    inexact: bool = False,
    order: Literal['natural', 'frequency'] = 'natural',
    best_basis: bool = False,
    wavelets: Sequence[str] | None = None,
    modes: Sequence[Literal['zero', 'constant', 'symmetric', 'reflect', 'periodic', 'smooth', 'antisymmetric', 'antireflect', 'periodization']] | None = None,
    spread_nans: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    progress: bool | Callable[[Progress], object] | None = None,
) -> Arrays:
    'Splits an array into wavelet packets.'

@overload
def wpt(
    input: ArrayLike,
    *,
    wavelet: str | None = None,
    levels: int | None = None,
    mode: Literal['zero', 'constant', 'symmetric', 'reflect', 'periodic', 'smooth', 'antisymmetric', 'antireflect', 'periodization'] | None = None,
    axes: Sequence[int] | None = None,
    dec_lo: Sequence[float] | None = None,
    dec_hi: Sequence[float] | None = None,
    rec_lo: Sequence[float] | None = None,
    rec_hi: Sequence[float] | None = None,
    precision: Literal['auto', 'float32', 'float64'] = 'auto',
    inexact: bool = False,
    order: Literal['natural', 'frequency'] = 'natural',
    best_basis: bool = False,
    wavelets: Sequence[str] | None = None,
    modes: Sequence[Literal['zero', 'constant', 'symmetric', 'reflect', 'periodic', 'smooth', 'antisymmetric', 'antireflect', 'periodization']] | None = None,
    spread_nans: bool = False,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...
