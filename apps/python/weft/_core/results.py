"""What operations give besides plain arrays."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


class Arrays(dict[str, Any]):
    """Arrays by name, such as wavelet bands. `attributes` says how they were made."""

    def __init__(
        self, arrays: Mapping[str, Any], attributes: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__(arrays)
        self.attributes = dict(attributes or {})

    def copy(self) -> Arrays:
        """The same arrays and attributes in a new dict."""
        other = type(self)(self)
        vars(other).update(vars(self), attributes=dict(self.attributes))
        return other

    def __repr__(self) -> str:
        shapes = (f"{name}: {getattr(a, 'shape', '?')}" for name, a in self.items())
        return f"<{type(self).__name__} {', '.join(shapes)}>"


class Mesh:
    """Triangles. `vertices`, `normals` and `velocities` have a row of three for each vertex."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        """`vertices` with all its columns, which the attribute `columns` names, and `triangles`."""

    def _columns_from(self, first: str) -> Any:
        names = self.arrays.attributes.get("columns", ["x", "y", "z"])
        if first not in names:
            raise AttributeError(f"the mesh has only the columns {', '.join(names)}")
        start = names.index(first)
        return self.arrays["vertices"][:, start : start + 3]

    @property
    def vertices(self) -> Any:
        return self._columns_from("x")

    @property
    def normals(self) -> Any:
        return self._columns_from("nx")

    @property
    def velocities(self) -> Any:
        return self._columns_from("vx")

    @property
    def triangles(self) -> Any:
        """Rows of three indices of vertices, anticlockwise when seen from outside."""
        return self.arrays["triangles"]

    def __repr__(self) -> str:
        return f"<Mesh of {len(self.vertices)} vertices and {len(self.triangles)} triangles>"


@dataclass
class Progress:
    """How far a run has come after a step."""

    done: bool
    fraction: float
    metrics: dict[str, float]
    frame: int | None = None
    """The frame that the step has reached, if any."""
    time: float | None = None
    """A simulator's time, in simulated seconds."""


@dataclass
class Frame:
    """One frame of a simulation. Each output that was asked for is an attribute."""

    number: int
    time: float
    metrics: dict[str, float] = field(repr=False)
    outputs: dict[str, Any] = field(repr=False)
    """By name. An output is None if the run does not make it."""

    def __getattr__(self, name: str) -> Any:
        outputs = self.__dict__.get("outputs", {})
        if name not in outputs:
            raise AttributeError(
                f"the frame has no '{name}'; outputs= has asked for {', '.join(outputs)}"
            )
        return outputs[name]


@dataclass
class Report:
    """The time and the metrics of a run, as the command's --report gives them."""

    operation: str
    backend: str
    threads: int
    ranks: int
    seconds: float
    metrics: dict[str, float]
    converged: bool | None
    """None unless the operation is a solver."""
    step: str = ""
    """The name of a pipeline's step."""
    input: str = ""
    """The file of a batch."""
    error: str = ""
    """Why that file, or that combination, has failed."""
    status: str = "done"
    """Or "up to date", "planned" or "failed"."""
    combination: dict[str, Any] = field(default_factory=dict)
    """The swept keys of a sweep, with their values."""
    options: dict[str, Any] = field(default_factory=dict, repr=False)
    """This and the rest are filled in by weft.run() with `report` or `dry_run`."""
    inputs: list[dict[str, Any]] = field(default_factory=list, repr=False)
    outputs: list[str] = field(default_factory=list, repr=False)
