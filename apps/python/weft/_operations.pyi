"""The functions of the operations. `python -m weft.stubs` has written this file."""
# ruff: noqa
# fmt: off

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal, TypeAlias, overload

import numpy.typing as npt

from weft._core.policy import Policy
from weft._core.results import Arrays, Frame, Mesh, Progress, Report

ArrayLike: TypeAlias = npt.ArrayLike
Array: TypeAlias = npt.NDArray[Any] | Any  # Arrays of PyTorch and CuPy give results of their kind.

__all__ = ['cartpole', 'denoise', 'dwt', 'flip', 'idwt', 'play', 'poisson', 'pong', 'ppo']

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
def denoise(
    input: ArrayLike,
    *,
    method: Literal['bayes', 'visu'] = 'bayes',
    threshold: Literal['soft', 'hard', 'garrote'] = 'soft',
    sigma: float | None = None,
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
    *,
    method: Literal['bayes', 'visu'] = 'bayes',
    threshold: Literal['soft', 'hard', 'garrote'] = 'soft',
    sigma: float | None = None,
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
def flip(
    meshes: Mapping[str, ArrayLike] | None = None,
    resume_from: Mapping[str, ArrayLike] | None = None,
    *,
    frames: int = 60,
    resolution: Sequence[int],
    cell_size: float = 0.125,
    gravity: Sequence[float] = (0.0, -9.81, 0.0),
    fps: float = 30.0,
    liquid: Sequence[Mapping[str, Any]] | None = None,
    obstacle: Sequence[Mapping[str, Any]] | None = None,
    inflow: Sequence[Mapping[str, Any]] | None = None,
    outflow: Sequence[Mapping[str, Any]] | None = None,
    open: Sequence[Literal['-x', '+x', '-y', '+y', '-z', '+z']] | None = None,
    viscosity: float = 0.0,
    no_slip: bool = False,
    whitewater: Mapping[str, Any] | None = None,
    seed: int = 0,
    transfer: Literal['flip', 'apic'] = 'flip',
    blend: float = 0.95,
    sampling: Literal['trilinear', 'tricubic'] = 'trilinear',
    cfl: float = 5.0,
    volume_correction: float = 0.7,
    tolerance: float = 0.0001,
    density: float = 1000.0,
    surface_level: float = 0.4,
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
    gravity: Sequence[float] = (0.0, -9.81, 0.0),
    fps: float = 30.0,
    liquid: Sequence[Mapping[str, Any]] | None = None,
    obstacle: Sequence[Mapping[str, Any]] | None = None,
    inflow: Sequence[Mapping[str, Any]] | None = None,
    outflow: Sequence[Mapping[str, Any]] | None = None,
    open: Sequence[Literal['-x', '+x', '-y', '+y', '-z', '+z']] | None = None,
    viscosity: float = 0.0,
    no_slip: bool = False,
    whitewater: Mapping[str, Any] | None = None,
    seed: int = 0,
    transfer: Literal['flip', 'apic'] = 'flip',
    blend: float = 0.95,
    sampling: Literal['trilinear', 'tricubic'] = 'trilinear',
    cfl: float = 5.0,
    volume_correction: float = 0.7,
    tolerance: float = 0.0001,
    density: float = 1000.0,
    surface_level: float = 0.4,
    preview_width: int = 640,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Iterator[Frame]: ...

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
def play(
    policy: Mapping[str, ArrayLike],
    *,
    episodes: int = 10,
    max_steps: int = 100000,
    sample: bool = False,
    seed: int = 0,
    observation: str | None = None,
    screen_size: int | None = None,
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
    sample: bool = False,
    seed: int = 0,
    observation: str | None = None,
    screen_size: int | None = None,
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
    *,
    from_: Sequence[int] | None = None,
    at: Sequence[int] = (0, 0),
    select: Literal['auto', 'light', 'dark', 'nonzero', 'alpha'] = 'auto',
    fill_overhang: bool = False,
    luma: bool = False,
    gradient: Literal['src', 'avg', 'max'] = 'src',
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
    *,
    from_: Sequence[int] | None = None,
    at: Sequence[int] = (0, 0),
    select: Literal['auto', 'light', 'dark', 'nonzero', 'alpha'] = 'auto',
    fill_overhang: bool = False,
    luma: bool = False,
    gradient: Literal['src', 'avg', 'max'] = 'src',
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
    environment_options: Sequence[str] | None = None,
    environment_backend: str = '',
    environment: str | Callable[[], Any],
    total_steps: int = 15000000,
    target_return: float | None = None,
    seed: int = 0,
    network: Literal['mlp', 'small-cnn', 'nature-cnn'] | None = None,
    hidden: Sequence[int] | None = None,
    environments: int | None = None,
    rollout_steps: int | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    optimizer: Literal['adam', 'sgd'] = 'adam',
    learning_rate: float | None = None,
    gamma: float | None = None,
    lambda_: float = 0.95,
    clip: float = 0.2,
    value_weight: float = 0.5,
    entropy_weight: float | None = None,
    max_gradient_norm: float = 0.5,
    tf32: bool = False,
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
    environment_options: Sequence[str] | None = None,
    environment_backend: str = '',
    environment: str | Callable[[], Any],
    total_steps: int = 15000000,
    target_return: float | None = None,
    seed: int = 0,
    network: Literal['mlp', 'small-cnn', 'nature-cnn'] | None = None,
    hidden: Sequence[int] | None = None,
    environments: int | None = None,
    rollout_steps: int | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    optimizer: Literal['adam', 'sgd'] = 'adam',
    learning_rate: float | None = None,
    gamma: float | None = None,
    lambda_: float = 0.95,
    clip: float = 0.2,
    value_weight: float = 0.5,
    entropy_weight: float | None = None,
    max_gradient_norm: float = 0.5,
    tf32: bool = False,
    normalize: bool = True,
    preempt: float = 0.6,
    backend: str = 'auto',
    threads: int = 0,
    device: int | None = None,
    block_size: int = 0,
    outputs: str | Sequence[str],
    progress: bool | Callable[[Progress], object] | None = None,
) -> Any: ...
