"""The nodes of a packet tree. Each holds one band, and splits it when its children are asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from weft._core.arrays import Array
from weft.pywt._cascade import keys_for
from weft.pywt._kernels import band_type
from weft.pywt._single_level import dwt, dwt2, dwtn, idwt, idwt2, idwtn
from weft.pywt._sizes import dwtn_max_level

Path = str | tuple[str, ...]


class BaseNode:
    """What nodes have in common, whatever their number of axes.

    `PARTS` names the children. Each is an attribute, which is None until the child exists. A path
    is a string or a tuple of such names, one for each level.
    """

    PARTS: tuple[str, ...] = ()
    PART_LEN = 1

    def __init__(self, parent: BaseNode | None, data: Any, node_name: str) -> None:
        self.parent, self.data = parent, data
        self.wavelet: Any = parent and parent.wavelet
        self.mode: Any = parent and parent.mode
        self.axes: Any = parent and parent.axes
        self.level: int = parent.level + 1 if parent else 0
        self.path: str = parent.path + node_name if parent else ""
        self._maxlevel: int | None = parent._maxlevel if parent else None
        # An odd length comes back from the children one sample longer.
        self._shape = None if data is None else np.shape(data)
        vars(self).update(dict.fromkeys(self.PARTS))

    def _new_child(self, part: str, data: Any) -> BaseNode:
        raise NotImplementedError

    def _split(self) -> Sequence[Array]:
        """The children's bands, in the order of PARTS."""
        raise NotImplementedError

    def _merge(self, bands: Sequence[Any]) -> Array:
        """The inverse of _split(). None stands for zeros."""
        raise NotImplementedError

    @property
    def node_name(self) -> str:
        return self.path[-self.PART_LEN :]

    @property
    def path_tuple(self) -> tuple[str, ...]:
        return self._parts_of(self.path)

    @property
    def is_empty(self) -> bool:
        return self.data is None

    @property
    def has_any_subnode(self) -> bool:
        return any(getattr(self, part) for part in self.PARTS)

    @property
    def maxlevel(self) -> int | None:
        """The tree's depth. Unless it was given, the first band in the tree decides it."""
        if self._maxlevel is None:
            self._maxlevel = self.parent.maxlevel if self.parent else self._depth()
        return self._maxlevel

    def _depth(self) -> int | None:
        if not self.is_empty:
            shape = np.shape(self.data)
            return self.level + dwtn_max_level(shape, self.wavelet, self.axes)
        depths = (child._depth() for child in self._children(decompose=False))
        return next((depth for depth in depths if depth is not None), None)

    def _is_deepest(self) -> bool:
        return self.maxlevel is not None and self.level >= self.maxlevel

    def decompose(self) -> tuple[BaseNode, ...]:
        """Splits the band into new children, which replace any that there were."""
        if self._is_deepest():
            raise ValueError(f"the tree ends at level {self.maxlevel}")
        bands = [None] * len(self.PARTS) if self.is_empty else self._split()
        children = tuple(map(self._new_child, self.PARTS, bands))
        vars(self).update(zip(self.PARTS, children))
        return children

    def reconstruct(self, update: bool = False) -> Any:
        """This node's band as its leaves give it. A node that is missing stands for zeros.

        With `update`, every node on the way keeps its result as its `data`.
        """
        if not self.has_any_subnode:
            return self.data
        children = (getattr(self, part) for part in self.PARTS)
        bands = [child and child.reconstruct(update) for child in children]
        if all(band is None for band in bands):
            raise ValueError(f"no leaf under the node '{self.path}' has any data")
        band = self._merge(bands)
        if self._shape is not None and band.shape != self._shape:
            band = band[tuple(map(slice, self._shape))]
        if update:
            self.data = band
        return band

    def get_subnode(self, part: str, decompose: bool = True) -> BaseNode | None:
        """That child. If it is missing, `decompose` makes all the children anew."""
        if part not in self.PARTS:
            raise ValueError(
                f"a node's children are {', '.join(self.PARTS)}, not {part!r}"
            )
        if decompose and getattr(self, part) is None and not self.is_empty:
            self.decompose()
        child: BaseNode | None = getattr(self, part)
        return child

    def _children(self, decompose: bool) -> Iterator[BaseNode]:
        return filter(None, (self.get_subnode(part, decompose) for part in self.PARTS))

    def _parts_of(self, path: Path) -> tuple[str, ...]:
        if not isinstance(path, (str, tuple)):
            raise TypeError(f"a path is a str or a tuple, not {type(path).__name__}")
        letters, step = "".join(path), self.PART_LEN
        return tuple([letters[i : i + step] for i in range(0, len(letters), step)])

    def _steps_to(self, path: Path) -> tuple[str, ...]:
        parts = self._parts_of(path)
        if parts and self.maxlevel is not None:
            if self.level + len(parts) > self.maxlevel:
                raise IndexError(f"{path!r} leads past the last level, {self.maxlevel}")
        return parts

    def __getitem__(self, path: Path) -> BaseNode:
        node = self
        for part in self._steps_to(path):
            child = node.get_subnode(part)
            if child is None:  # The type of the error is PyWavelets'.
                raise TypeError(
                    f"there is no node '{node.path}{part}', and no data to make it from"
                )
            node = child
        return node

    def __setitem__(self, path: Path, data: Any) -> None:
        """Takes an array, or another node's. The nodes that it adds on the way are empty."""
        band = np.asarray(data.data if isinstance(data, BaseNode) else data)
        node = self
        for part in self._steps_to(path):
            if node.get_subnode(part, decompose=False) is None:
                setattr(node, part, node._new_child(part, None))
            node = getattr(node, part)
        node.data = band.astype(band_type(band.dtype), copy=False)

    def __delitem__(self, path: Path) -> None:
        node = self[path]
        if node.parent:
            setattr(node.parent, node.node_name, None)
            node.parent = None

    def get_leaf_nodes(self, decompose: bool = False) -> list[BaseNode]:
        """The nodes that have no children. With `decompose`, they are all of the last level."""
        if self._is_deepest():
            return [] if decompose and self.is_empty else [self]
        if not (decompose or self.has_any_subnode):
            return [self]
        children = self._children(decompose)
        return [leaf for child in children for leaf in child.get_leaf_nodes(decompose)]

    def walk(
        self,
        func: Callable[..., Any],
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
        decompose: bool = True,
    ) -> None:
        """Calls func(node, *args, **kwargs), and goes on to the children if it returns true."""
        if func(self, *args, **(kwargs or {})) and not self._is_deepest():
            for child in self._children(decompose):
                child.walk(func, args, kwargs, decompose)

    def walk_depth(
        self,
        func: Callable[..., Any],
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
        decompose: bool = True,
    ) -> None:
        """Calls func(node, *args, **kwargs) for every node, after its children."""
        if not self._is_deepest():
            for child in self._children(decompose):
                child.walk_depth(func, args, kwargs, decompose)
        func(self, *args, **(kwargs or {}))

    def _nodes_at(self, level: int, decompose: bool) -> list[BaseNode]:
        if self.maxlevel is not None and level > self.maxlevel:
            raise ValueError(f"the tree ends at level {self.maxlevel}, before {level}")
        nodes = [self] if level >= self.level else []
        for _ in range(self.level, level):
            nodes = [child for node in nodes for child in node._children(decompose)]
        return nodes

    def __str__(self) -> str:
        return f"{self.path}: {self.data}"


class Node(BaseNode):
    """A node along one axis. Its children are the approximation `a` and the details `d`."""

    A, D = PARTS = ("a", "d")

    def _new_child(self, part: str, data: Any) -> BaseNode:
        return Node(self, data, part)

    def _split(self) -> Sequence[Array]:
        return dwt(self.data, self.wavelet, self.mode, self.axes)

    def _merge(self, bands: Sequence[Any]) -> Array:
        return idwt(bands[0], bands[1], self.wavelet, self.mode, self.axes)


class Node2D(BaseNode):
    """A node along two axes. Its children `a`, `h`, `v` and `d` are cA, cH, cV and cD."""

    LL, HL, LH, HH = PARTS = ("a", "h", "v", "d")

    def _new_child(self, part: str, data: Any) -> BaseNode:
        return Node2D(self, data, part)

    def _split(self) -> Sequence[Array]:
        approximation, details = dwt2(self.data, self.wavelet, self.mode, self.axes)
        return approximation, *details

    def _merge(self, bands: Sequence[Any]) -> Array:
        return idwt2((bands[0], bands[1:]), self.wavelet, self.mode, self.axes)

    def expand_2d_path(self, path: str) -> tuple[str, str]:
        """The path along each axis, with `l` for a low-pass filter and `h` for a high-pass one."""
        first, second = (str.maketrans("ahvd", to) for to in ("lhlh", "llhh"))
        return path.translate(first), path.translate(second)


class NodeND(BaseNode):
    """A node along any number of axes. Its children have the keys of dwtn() for their names."""

    def __init__(
        self,
        parent: BaseNode | None,
        data: Any,
        node_name: str,
        ndim: int,
        ndim_transform: int,
    ) -> None:
        self.ndim, self.ndim_transform = ndim, ndim_transform
        self.PARTS, self.PART_LEN = tuple(keys_for(ndim_transform)), ndim_transform
        super().__init__(parent, data, node_name)

    def _new_child(self, part: str, data: Any) -> BaseNode:
        return NodeND(self, data, part, self.ndim, self.ndim_transform)

    def _split(self) -> Sequence[Array]:
        return list(dwtn(self.data, self.wavelet, self.mode, self.axes).values())

    def _merge(self, bands: Sequence[Any]) -> Array:
        return idwtn(dict(zip(self.PARTS, bands)), self.wavelet, self.mode, self.axes)
