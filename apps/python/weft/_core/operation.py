"""An operation that keeps its memory between runs, and can be stepped."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeVar

from weft import _native
from weft._core import arguments, arrays, clips, environments, messages
from weft._core.arguments import REPORT
from weft._core.description import Kind, describe
from weft._core.outputs import from_data
from weft._core.policy import Policy
from weft._core.progress_bar import ProgressBar
from weft._core.results import Frame, Progress, Report

T = TypeVar("T")

# Short steps run for this long before Python has a turn, in which it can raise KeyboardInterrupt.
SECONDS_BETWEEN_TURNS = 0.02


class Operation:
    """An operation with its options. It reuses its memory from one run to the next.

        denoise = weft.Operation("denoise", wavelet="db4")
        clean = [denoise(frame) for frame in frames]

    A call takes the inputs, `outputs` and `progress`, as the operation's function does. To take
    single steps, use start(), step() and result(). Calls from several threads take turns.
    """

    def __init__(self, name: str, /, **options: Any) -> None:
        if not isinstance(name, str):
            raise TypeError(f"an operation's name is a str, not {type(name).__name__}")
        self._description = describe(name)
        self._options, self._factory = arguments.options_of(self._description, options)
        self._locks: dict[int, threading.RLock] = {}
        self._runs = 0
        self._input_device: int | None = None
        self._results: dict[str, Any] | None = None
        self._instance = _native.Instance(name, self._options)
        self._begin_run((), False, "numpy")

    def __repr__(self) -> str:
        return f"<weft.Operation {self._description.name}>"

    def __call__(self, /, *positional: Any, **inputs: Any) -> Any:
        """A whole run. A simulation gives an iterator over its frames.

        An edit runs on each frame of the inputs that are clips. It gives an iterator if one of them
        is an iterator, and otherwise an array of frames.
        """
        named = {**dict(zip(self._description.positional, positional)), **inputs}
        is_valid = len(named) == len(positional) + len(inputs)
        if is_valid and clips.has_clip(self._description, named):
            return clips.edit(self._description, self._run, named)
        return self._run(*positional, **inputs)

    def _run(self, /, *positional: Any, **inputs: Any) -> Any:
        progress = inputs.pop(self._description.progress_keyword, None)
        if not (progress is None or isinstance(progress, bool) or callable(progress)):
            raise TypeError("progress must be True, False, None or a function")
        with self._lock:
            try:
                self.start(*positional, **inputs)
                steps = self._steps(progress, self._runs)
                if self._description.gives_frames:
                    return self._frames(steps)
                for _ in steps:
                    pass
                return self.result()
            finally:
                if not self._description.gives_frames:
                    self._results = None
                    self._instance.release_inputs()

    def start(self, /, *positional: Any, **inputs: Any) -> None:
        """Begins a run. The inputs must stay unchanged until its last result has been taken."""
        with self._lock, environments.making_with(self._factory):
            self._guarded(self._start, positional, inputs)

    def step(self) -> Progress:
        """Does a bounded amount of work."""
        with self._lock:
            return self._step(0)

    def result(self) -> Any:
        """The outputs that start() has asked for, as they stand after the last step."""
        with self._lock:
            if not self._has_stepped and self._description.kind != Kind.SIMULATOR:
                raise ValueError("there is no result before start() and step()")
            results = self._outputs()
            for name, value in results.items():
                if value is None and self._instance.rank == 0:
                    raise ValueError(
                        f"the output '{name}' was not made: this run, with its options, has none"
                    )
            values = tuple(results[name] for name in self._wanted)
            return values[0] if self._is_single else values

    @property
    def report(self) -> Report:
        """The time and the metrics of the run so far."""
        with self._lock:
            backend, threads, converged, device_usage = self._instance.report()
            return Report(
                operation=self._description.name,
                backend=backend,
                threads=threads,
                ranks=self._instance.ranks,
                seconds=self._seconds,
                metrics={**self._metrics, **self._sums, **device_usage},
                converged=converged,
            )

    @property
    def _lock(self) -> threading.RLock:
        """One for each process. After a fork, the thread that held the parent's may be gone."""
        return self._locks.setdefault(os.getpid(), threading.RLock())

    def _guarded(self, work: Callable[..., T], *given: Any) -> T:
        """Does the work, and shows what it has logged. If it fails, other ranks are told."""
        began = time.perf_counter()
        try:
            result = work(*given)
            self._seconds += time.perf_counter() - began
            for is_warning, message in self._instance.take_log():
                messages.log(is_warning, message)
            return result
        except BaseException as failure:
            self._instance.take_log()
            is_bad_input = isinstance(failure, (TypeError, ValueError))
            self._instance.fail(is_bad_input, ascii(failure))
            raise

    def _begin_run(self, wanted: Sequence[str], is_single: bool, library: str) -> None:
        self._wanted, self._is_single, self._library = wanted, is_single, library
        self._runs += 1
        self._has_stepped = False
        self._seconds = 0.0
        self._metrics: dict[str, float] = {}
        self._sums: dict[str, float] = {}  # Of the metrics that cover one frame.
        self._live: list[str] = []
        self._results = None

    def _start(self, positional: Sequence[Any], keywords: dict[str, Any]) -> None:
        description = self._description
        outputs = keywords.pop(description.outputs_keyword, None)
        wanted = arguments.outputs_of(description, outputs)
        inputs = arguments.inputs_of(description, positional, keywords)
        of_frames = {}
        for keyword, value in inputs.items():
            if isinstance(value, clips.NumberedFrame):
                inputs[keyword], of_frames[keyword] = value.array, value.attributes
        given = [
            array for value in inputs.values() for array in arrays.arrays_in(value)
        ]
        on_device = [array for array in given if arrays.device_of(array) is not None]
        first = next(iter(on_device or given), None)
        self._begin_run(
            wanted, not isinstance(outputs, (list, tuple)), arrays.library_of(first)
        )
        self._run_on(arrays.device_of(first))

        data = {}
        for keyword, value in inputs.items():
            port = description.inputs[keyword]
            what = f"the input '{keyword}'"
            data[port.name] = arrays.to_data(
                value, port.kind, what, self._instance.stream
            )
            data[port.name][2].update(of_frames.get(keyword, {}))
        ports = [description.outputs[name].name for name in wanted if name != REPORT]
        self._instance.start(data, ports, bool(on_device))

    def _run_on(self, input_device: int | None) -> None:
        """Moves to the inputs' GPU. A result on a GPU keeps the instance whose memory it lies in."""
        if input_device == self._input_device and not self._instance.is_lent:
            return
        options = {"device": input_device, **self._options}
        self._instance = _native.Instance(self._description.name, options)
        self._input_device = input_device

    def _step(self, seconds: float) -> Progress:
        self._results = None
        with environments.making_with(self._factory):  # A step may evaluate a policy.
            stepped = self._guarded(self._instance.step, seconds)
        done, fraction, metrics, frame, simulated, self._live, adding_up = stepped
        self._has_stepped = True
        self._metrics = metrics or self._metrics
        for name in adding_up if frame is not None else ():
            self._sums[name] = self._sums.get(name, 0) + metrics[name]
        return Progress(done, fraction, metrics, frame, simulated)

    def _steps(self, progress: Any, run: int) -> Generator[Progress, None, None]:
        """Steps to the end of the run, and shows its progress."""
        is_silent = callable(progress) or self._instance.rank > 0
        bar = ProgressBar(False if is_silent else progress)
        live: dict[str, float] = {}
        try:
            while True:
                with self._lock:
                    if run != self._runs:
                        raise RuntimeError("the operation has begun another run")
                    now = self._step(SECONDS_BETWEEN_TURNS)
                    live.update((name, now.metrics[name]) for name in self._live)
                bar.update(self._description.name, now.fraction, live)
                if callable(progress):
                    self._guarded(progress, now)
                yield now
                if now.done:
                    return
        finally:
            bar.close()

    def _frames(
        self, steps: Generator[Progress, None, None]
    ) -> Generator[Frame, None, None]:
        try:
            for now in steps:
                if now.frame is not None:
                    with self._lock:
                        outputs = self._outputs()
                    yield Frame(now.frame, now.time or 0.0, now.metrics, outputs)
        finally:
            steps.close()

    def _outputs(self) -> dict[str, Any]:
        """They are taken once after each step, since taking them again could share their memory."""
        if self._results is None:
            self._guarded(self._instance.publish)
            self._results = {name: self._output(name) for name in self._wanted}
        return self._results

    def _output(self, name: str) -> Any:
        if name == REPORT:
            return self.report
        port = self._description.outputs[name]
        data = self._guarded(self._instance.output, port.name)
        result = None if data is None else from_data(data, port.kind, self._library)
        if isinstance(result, Policy):
            result._make_spaces = environments.spaces_maker(
                result.attributes, self._factory
            )
        return result
