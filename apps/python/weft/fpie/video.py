"""fpie's functions for videos. Each frame is posed afresh, and gets the same number of sweeps."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from weft import _native
from weft._core import clips
from weft._core.arrays import Array
from weft.fpie.io import as_three_channels, read_image
from weft.fpie.process import CPU_COUNT, BaseProcessor, EquProcessor, GridProcessor

__all__ = [
    "BlendOptions",
    "VideoBlendResult",
    "blend_frame",
    "blend_frames",
    "blend_video",
    "create_processor",
]


@dataclass(frozen=True)
class BlendOptions:
    """A `backend` of None takes the best, and a size of 0 lets Weft choose."""

    method: str = "equ"
    gradient: str = "max"
    backend: str | None = None
    iterations: int = 5000
    n_cpu: int = CPU_COUNT
    mpi_sync_interval: int = 100
    block_size: int = 0
    grid_x: int = 0
    grid_y: int = 0


@dataclass(frozen=True)
class VideoBlendResult:
    output: str
    frame_count: int
    fps: float
    size: tuple[int, int]  # The width and the height.


def create_processor(options: BlendOptions) -> BaseProcessor:
    if options.backend == "mpi":
        raise ValueError("videos are not blended on the backend mpi; choose another")
    shared = (
        options.gradient,
        options.backend,
        options.n_cpu,
        options.mpi_sync_interval,
        options.block_size,
    )
    if options.method == "equ":
        return EquProcessor(*shared)
    if options.method == "grid":
        return GridProcessor(*shared, options.grid_x, options.grid_y)
    raise ValueError(f"there is no method {options.method!r}; choose equ or grid")


def blend_frame(
    src: Any,
    mask: Any,
    tgt: Any,
    processor: BaseProcessor | None = None,
    *,
    mask_on_src: Sequence[int] = (0, 0),
    mask_on_tgt: Sequence[int] = (0, 0),
    options: BlendOptions | None = None,
) -> Array:
    """With a mask of None, all of the source is selected."""
    options = options or BlendOptions()
    processor = processor or create_processor(options)
    if mask is None:
        mask = np.full(np.shape(src)[:2], 255, np.uint8)
    processor.reset(src, mask, tgt, mask_on_src, mask_on_tgt)
    result = processor.step(max(options.iterations, 0))
    assert result is not None  # Only a rank of MPI gets None.
    return result[0]


def blend_frames(
    src_frames: Iterable[Any],
    mask: Any,
    tgt_frames: Iterable[Any],
    *,
    mask_on_src: Sequence[int] = (0, 0),
    mask_on_tgt: Sequence[int] = (0, 0),
    options: BlendOptions | None = None,
) -> Iterator[Array]:
    """Goes on until either input ends."""
    processor = create_processor(options or BlendOptions())
    for src, tgt in zip(src_frames, tgt_frames):
        yield blend_frame(
            src,
            mask,
            tgt,
            processor,
            mask_on_src=mask_on_src,
            mask_on_tgt=mask_on_tgt,
            options=options,
        )


def _open(name: clips.Path | int) -> clips.Frames:
    if isinstance(name, int) or os.fsdecode(name).isdigit():
        raise FileNotFoundError(
            f"cannot open the camera {name}; give a file or a stream's URL"
        )
    try:
        return clips.Frames(_native.FrameReader(os.fsdecode(name), {}, True))
    except ValueError as failure:
        raise FileNotFoundError(str(failure)) from None


def _as_bgr(frames: Iterable[Array]) -> Iterator[Array]:
    for frame in frames:
        high_bytes = (
            (frame >> 8).astype(np.uint8) if frame.dtype == np.uint16 else frame
        )
        yield as_three_channels(high_bytes)[..., ::-1]


def _source_frames(source: clips.Path | int, loops: bool) -> Iterator[Array]:
    if (
        not isinstance(source, int)
        and os.path.isfile(source)
        and not _native.is_clip(os.fsdecode(source))
    ):
        return itertools.repeat(read_image(source))
    repeats = (_open(source) for _ in itertools.count()) if loops else ()
    return _as_bgr(
        itertools.chain(_open(source), itertools.chain.from_iterable(repeats))
    )


def blend_video(
    source: clips.Path | int,
    target: clips.Path | int,
    output: clips.Path,
    mask: Any = None,
    fps: float | None = None,
    fourcc: str | None = None,
    max_frames: int | None = None,
    loop_source: bool = False,
    *,
    mask_on_src: Sequence[int] = (0, 0),
    mask_on_tgt: Sequence[int] = (0, 0),
    options: BlendOptions | None = None,
) -> VideoBlendResult:
    """Does what `weft-fpie-video` does. `mask` is a file's name or an array."""
    if isinstance(mask, (str, os.PathLike)):
        mask = read_image(mask) if mask else None
    sources, targets = _source_frames(source, loop_source), _open(target)
    name = os.fsdecode(output)
    inputs = [os.fsdecode(one) for one in (source, target) if not isinstance(one, int)]
    if any(os.path.realpath(one) == os.path.realpath(name) for one in inputs):
        raise RuntimeError("the output would replace an input; write to another file")
    like = target if not isinstance(target, int) and os.path.isfile(target) else ""
    rate = fps or targets.fps or 30.0
    blends = blend_frames(
        sources,
        mask,
        itertools.islice(_as_bgr(targets), max_frames or None),
        mask_on_src=mask_on_src,
        mask_on_tgt=mask_on_tgt,
        options=options,
    )
    first = next(blends)
    try:
        count = clips.write_frames(
            name,
            (blend[..., ::-1] for blend in itertools.chain([first], blends)),
            like=like,
            fps=rate if fps or not like else None,
            codec=fourcc or ("mp4v" if name.lower().endswith(".mp4") else "MJPG"),
            lossy=True,
        )
    except ValueError as failure:
        if not str(failure).startswith("cannot write"):
            raise
        raise RuntimeError(str(failure)) from None
    return VideoBlendResult(name, count, rate, (first.shape[1], first.shape[0]))
