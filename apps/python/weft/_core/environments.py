"""Runs the Gymnasium environments that only this interpreter knows, for the backend `gym`."""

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


def is_registered_here(name: str) -> bool:
    """Whether the program has registered the id, so that another interpreter would not know it."""
    gymnasium = sys.modules.get("gymnasium")
    if gymnasium is None or name not in gymnasium.registry:
        return False
    entry_point = gymnasium.registry[name].entry_point
    return not str(entry_point).startswith(("gymnasium.", "ale_py"))


def checked(factory: Factory) -> Any:
    environment = factory()
    for member in ("observation_space", "action_space", "reset", "step"):
        if not hasattr(environment, member) or hasattr(environment, "num_envs"):
            raise TypeError(
                "the function must make one Gymnasium environment, and has made a"
                f" {type(environment).__name__}"
            )
    return environment


def open_server(name: str) -> object:
    """None leaves the environment to child processes, which step side by side."""
    factory = _factory.get() if name == FUNCTION_ID else None
    if factory is None and not is_registered_here(name):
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
