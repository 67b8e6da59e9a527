"""Configs, and the file formats of the command."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Mapping
from typing import Any

from weft import _native
from weft._core import arrays, messages
from weft._core.description import PortKind
from weft._core.options import as_flags
from weft._core.outputs import from_data
from weft._core.policy import Policy
from weft._core.progress_bar import ProgressBar, is_unwatched
from weft._core.results import Mesh, Progress, Report

Path = str | os.PathLike[str]

KINDS_BY_EXTENSION = {
    ".npz": PortKind.ARRAYS,
    ".onnx": PortKind.WEIGHTS,
    ".safetensors": PortKind.WEIGHTS,
}
VIDEO_EXTENSIONS = (".gif", ".apng", ".mp4", ".webm")


def extension_of(path: Path) -> str:
    return os.path.splitext(path)[1].lower()


def run(
    config: Path,
    /,
    *,
    progress: bool | Callable[[Progress], object] | None = None,
    should_save: Callable[[], object] | None = None,
    **overrides: Any,
) -> list[Report]:
    """Does what `weft run CONFIG` does, and returns a report for each step, file and combination.

    Keywords override the config's keys, and may be the command's flags, such as `resume`, `jobs`,
    `dry_run` and `time_limit`. For one step of a pipeline, give `**{"STEP.KEY": value}`.
    If files or combinations fail, the others are still done. The exception then has them all as
    `reports`. A run that has stopped for its time limit raises TimeoutError.
    A run that has checkpoints calls `should_save` at each frame, and saves one if that returns true.
    """
    bar = ProgressBar(
        False if callable(progress) or overrides.get("quiet") else progress
    )

    def write_line(line: str) -> None:
        if progress is None and is_unwatched():
            print(f"weft: {line}", file=sys.stderr, flush=True)

    def show(operation: str, fraction: float, live: dict[str, float]) -> None:
        bar.update(operation, fraction, live)
        if callable(progress):
            progress(Progress(fraction >= 1, fraction, live))

    try:
        results = _native.run(
            os.fsdecode(config),
            as_flags(overrides),
            messages.log,
            show,
            write_line,
            should_save,
        )
    finally:
        bar.close()
    are_bad_inputs = [fields.pop("is_bad_input") for fields in results]
    reports = [Report(**fields) for fields in results]
    failures = [report for report in reports if report.error]
    if failures:
        error_type = (
            ValueError if sum(are_bad_inputs) == len(failures) else RuntimeError
        )
        items = "combinations" if failures[0].combination else "files"
        error = error_type(
            f"{len(failures)} of the {items} have failed; the first: {failures[0].error}"
        )
        error.__dict__["reports"] = reports
        raise error
    return reports


def read(path: Path, /, **options: Any) -> Any:
    """Reads a picture, an array, a sound or a table as an array. Colours are RGB.

    An .npz file gives Arrays, and a policy's file a Policy. The options are the command's flags for
    files, such as `page` and `columns`.
    """
    kind = KINDS_BY_EXTENSION.get(extension_of(path), PortKind.ARRAY)
    data = _native.read(os.fsdecode(path), kind, as_flags(options), messages.log)
    # The arrays may be views of the mapped file.
    return from_data(data, kind, copies_all=True)


def kind_of(value: Any, path: Path) -> PortKind:
    if isinstance(value, Mesh):
        raise TypeError("weft.run() writes the meshes of a scene; write() takes none")
    if isinstance(value, Mapping):
        usual = PortKind.WEIGHTS if isinstance(value, Policy) else PortKind.ARRAYS
        return KINDS_BY_EXTENSION.get(extension_of(path), usual)
    array = arrays.host_array(value, "the value", takes_complex=True)
    if array.dtype == bool:
        raise TypeError("give a mask as numbers, such as mask * numpy.uint8(255)")
    is_video = array.ndim == 4 and extension_of(path) in VIDEO_EXTENSIONS
    return PortKind.VIDEO if is_video else PortKind.ARRAY


def write(path: Path, value: Any, /, **options: Any) -> None:
    """Writes an array, Arrays or a Policy in the format that the extension names.

    The options are the command's flags for files, such as `quality` and `range`. A format that
    would lose data is refused, and an existing file is replaced only once the new one is complete.
    """
    kind = kind_of(value, path)
    data = arrays.to_data(value, kind, "the value")
    _native.write(os.fsdecode(path), kind, data, as_flags(options), messages.log)
