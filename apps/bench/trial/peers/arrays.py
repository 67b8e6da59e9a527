"""What the peers share: timing, reporting, and the work that any library like NumPy can do.

The work is plain array code, as a user of the library would write it.
"""

from __future__ import annotations

import json
import statistics
import sys
import time
from dataclasses import dataclass
from typing import Any, Callable, NoReturn

IS_SMALL = "--small" in sys.argv


def skip(reason: str) -> NoReturn:
    print(reason)
    sys.exit(77)


@dataclass
class Library:
    name: str  # With its version.
    random: Callable[..., Any]  # Takes a shape, and gives float32 in [0, 1) on the GPU.
    event: Callable[[], Any]  # Gives an event that has record() and synchronize().
    milliseconds_between: Callable[[Any, Any], float]

    def report(self, compared_with: str, work: Callable[[], object]) -> None:
        """Times work() beside the row of that name. The first run only warms up."""
        device_seconds: list[float] = []
        seconds: list[float] = []
        while len(seconds) < 2 or (len(seconds) < 10 and sum(seconds[1:]) < 0.3):
            begin, end = self.event(), self.event()
            started = time.perf_counter()
            begin.record()
            work()
            end.record()
            end.synchronize()
            seconds.append(time.perf_counter() - started)
            device_seconds.append(self.milliseconds_between(begin, end) / 1e3)
        row = {
            "name": f"{self.name}: {compared_with}",
            "compared_with": compared_with,
            "device_seconds": statistics.median(device_seconds[1:]),
            "seconds": statistics.median(seconds[1:]),
        }
        print("trial row:", json.dumps(row), flush=True)


def haar(image: Any, levels: int) -> list[Any]:
    bands = []
    for _ in range(levels):
        low, high = image[0::2] + image[1::2], image[0::2] - image[1::2]
        image = (low[:, 0::2] + low[:, 1::2]) * 0.5
        bands.append((low[:, 0::2] - low[:, 1::2]) * 0.5)
        bands.append((high[:, 0::2] + high[:, 1::2]) * 0.5)
        bands.append((high[:, 0::2] - high[:, 1::2]) * 0.5)
    return [*bands, image]


def jacobi(u: Any, f: Any, quarter_mask: Any, sweeps: int) -> None:
    for _ in range(sweeps):
        total = f + u[:, :-2, 1:-1] + u[:, 2:, 1:-1] + u[:, 1:-1, :-2] + u[:, 1:-1, 2:]
        u[:, 1:-1, 1:-1] = quarter_mask * total


def time_array_work(library: Library) -> None:
    side = 32 if IS_SMALL else 8192
    image = library.random(side, side)
    energy = sum(float((band * band).sum()) for band in haar(image, 5))
    if not abs(energy / float((image * image).sum()) - 1) < 1e-3:
        sys.exit("the Haar transform has not kept the image's energy")
    library.report("five levels of Haar, device arrays", lambda: haar(image, 5))

    # The box around Weft's blob, with as many unknowns. Array code sweeps the whole box.
    rows, columns, sweeps = (8, 8, 4) if IS_SMALL else (1153, 1201, 1000)
    u, f = library.random(3, rows + 2, columns + 2), library.random(3, rows, columns)
    quarter_mask = (library.random(rows, columns) < 0.725) * (f[0] * 0 + 0.25)
    library.report("1000 sweeps of grid", lambda: jacobi(u, f, quarter_mask, sweeps))
