"""Gives the backend `gym` the environments that this interpreter knows."""

from __future__ import annotations

import contextlib
import contextvars
import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any

Factory = Callable[[], Any]

FUNCTION_ID = "<function>"  # As in the server.

_factory: contextvars.ContextVar[Factory | None] = contextvars.ContextVar(
    "factory", default=None
)


@contextlib.contextmanager
def making_with(factory: Factory | None) -> Iterator[None]:
    """Meanwhile, the environment `gym:<function>` is made by that function."""
    token = _factory.set(factory)
    try:
        yield
    finally:
        _factory.reset(token)


def is_registered(name: str) -> bool:
    gymnasium = sys.modules.get("gymnasium")
    return gymnasium is not None and name in gymnasium.registry


def checked(factory: Factory) -> Any:
    environment = factory()
    for member in ("observation_space", "action_space", "step", "unwrapped"):
        if not hasattr(environment, member) or hasattr(environment, "num_envs"):
            raise TypeError(
                "the function must make one Gymnasium environment, and has made a"
                f" {type(environment).__name__}"
            )
    return environment


def open_server(name: str) -> object:
    """None if this interpreter does not know the environment."""
    factory = _factory.get() if name == FUNCTION_ID else None
    if factory is None and not is_registered(name):
        return None
    from weft._gym_worker import Server

    return Server(factory and functools.partial(checked, factory))


def spaces_maker(name: str, factory: Factory | None) -> Callable[[], Any] | None:
    """For the policy of a run: a function that gives the spaces of its Gymnasium environment."""
    if not name.startswith("gym:"):
        return None

    def make_spaces() -> Any:
        from weft._gym_worker import Spaces, make

        with contextlib.closing(factory() if factory else make(name[4:])) as game:
            return Spaces(game)

    return make_spaces
