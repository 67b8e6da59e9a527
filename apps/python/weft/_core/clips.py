"""Clips: reading and writing their frames, and running an edit on each."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from weft import _native
from weft._core import arrays, messages
from weft._core.arrays import Array
from weft._core.description import Description, PortKind
from weft._core.options import as_flags

Path = str | os.PathLike[str]


class Frames(Iterator[Array]):
    """The frames of a clip as RGB arrays. `fps` is None for numbered pictures."""

    def __init__(self, reader: _native.FrameReader) -> None:
        self._reader = reader
        self.fps = reader.fps or None

    def __next__(self) -> Array:
        data = self._reader.next(messages.log)
        if data is None:
            raise StopIteration
        return np.array(data[0])  # It may be a view of a mapped file.


def read_frames(path: Path, /, **options: Any) -> Frames:
    """Reads a video, or numbered pictures such as "frames/%04d.png", a frame at a time.

    If the clip is truncated, the iterator raises ValueError after the frames that it has.
    """
    return Frames(_native.FrameReader(os.fsdecode(path), as_flags(options), False))


def write_frames(
    path: Path, frames: Iterable[Any], /, *, like: Path = "", **options: Any
) -> int:
    """Writes a video or numbered pictures, and returns the number of frames.

    A video takes the sound, frame rate, codec and colour tags of the video `like`. The options are
    the command's flags for files, such as `fps`, `codec` and `quality`.
    """
    remaining = iter(frames)
    end = object()

    def next_frame() -> arrays.Data | None:
        frame = next(remaining, end)
        if frame is end:
            return None
        picture = arrays.host_array(frame, "a frame")
        is_picture = picture.ndim == 2 or (picture.ndim == 3 and picture.shape[2] <= 4)
        if not is_picture or picture.size == 0:
            raise ValueError(f"a frame cannot have the shape {picture.shape}")
        if picture.dtype.kind != "f" and picture.dtype not in (np.uint8, np.uint16):
            raise TypeError(
                f"a frame holds uint8, uint16 or floats, not {picture.dtype}"
            )
        return picture, {}, {}

    return _native.write_frames(
        os.fsdecode(path),
        next_frame,
        os.fsdecode(like),
        as_flags(options),
        messages.log,
    )


class NumberedFrame(NamedTuple):
    """An input of one run, with the attributes that say where in its clip it is."""

    array: Any
    attributes: dict[str, Any]


def clips_among(description: Description, inputs: Mapping[str, Any]) -> list[str]:
    """The keywords of the clips, with the leading one last. A picture leads before a mask.

    An array of masks is a clip only beside a picture that is one, since a single mask may have
    leading axes of length 1.
    """
    first = next(iter(description.outputs.values()), None)
    if description.gives_frames or first is None or first.kind != PortKind.IMAGE:
        return []

    def of_kind(
        kind: PortKind, has_frames: Callable[[tuple[int, ...]], bool]
    ) -> list[str]:
        return [
            keyword
            for keyword, port in description.inputs.items()
            if port.kind == kind
            and (
                isinstance(value := inputs.get(keyword), Iterator)
                or has_frames(tuple(getattr(value, "shape", ())))
            )
        ]

    pictures = of_kind(PortKind.IMAGE, lambda shape: len(shape) == 4)
    masks = of_kind(
        PortKind.MASK,
        lambda shape: bool(pictures)
        and (len(shape) == 4 or (len(shape) == 3 and shape[2] > 4))
        and shape[0] > 1,
    )
    return masks + pictures


def has_clip(description: Description, inputs: Mapping[str, Any]) -> bool:
    return bool(clips_among(description, inputs))


def edit(
    description: Description, run: Callable[..., Any], inputs: dict[str, Any]
) -> Any:
    """Calls `run` with each frame of the clips. A shorter clip stays at its last frame."""
    keywords = clips_among(description, inputs)
    clips = {keyword: iter(inputs[keyword]) for keyword in keywords}
    leading = clips.pop(keywords[-1])

    def numbered(keyword: str, frame: Any, number: int) -> NumberedFrame:
        fps = inputs[keyword].fps if isinstance(inputs[keyword], Frames) else None
        return NumberedFrame(frame, {"frame": number, **({"fps": fps} if fps else {})})

    def results() -> Iterator[Any]:
        current: dict[str, Any] = {}
        for number, frame in enumerate(leading):
            current[keywords[-1]] = frame
            for keyword, clip in list(clips.items()):
                try:
                    current[keyword] = next(clip)
                except StopIteration:
                    if number == 0:
                        raise ValueError(f"the {keyword} has no frames") from None
                    del clips[keyword]
                    messages.warn(
                        f"the {keyword} ends after {number} frames, and its last one is held"
                    )
            frames = {key: numbered(key, one, number) for key, one in current.items()}
            yield run(**{**inputs, **frames})

    if any(isinstance(inputs[keyword], Iterator) for keyword in keywords):
        return results()
    if description.outputs_keyword in inputs:
        raise TypeError("with outputs, give a clip as an iterator over its frames")
    frames = list(results())
    if not frames:
        raise ValueError(f"the {keywords[-1]} has no frames")
    return arrays.stacked(frames)
