"""Gives the backend `gym` the environments that this interpreter knows."""

from __future__ import annotations

import contextlib
import contextvars
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any

Factory = Callable[..., Any]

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


def checked(factory: Factory) -> Factory:
    """The same function, with a check of what it makes."""

    def make(**keywords: Any) -> Any:
        environment = factory(**keywords)
        members = "observation_space", "action_space", "step", "unwrapped"
        is_vector = hasattr(environment, "num_envs")
        if is_vector != ("num_envs" in keywords) or not all(
            hasattr(environment, one) for one in members
        ):
            raise TypeError(
                "the function must make one Gymnasium environment, or a VectorEnv if it takes"
                f" `num_envs`, and has made a {type(environment).__name__}"
            )
        return environment

    make.__signature__ = inspect.signature(factory)  # type: ignore[attr-defined]
    return make


def open_server(name: str) -> object:
    """None if this interpreter does not know the environment."""
    factory = _factory.get() if name == FUNCTION_ID else None
    if factory is None and not is_registered(name):
        return None
    from weft._gym_server.server import Server

    return Server(factory and checked(factory))


def spaces_of(environment: Any, attributes: Mapping[str, Any]) -> Any:
    """The spaces of a Gymnasium environment, as the policy with those attributes has read them."""
    from weft._gym_server.batches import Spaces

    return Spaces(environment, settings_in(attributes))


def settings_in(attributes: Mapping[str, Any]) -> Any:
    from weft._gym_server.settings import Settings

    settings = Settings.parse(attributes.get("environment-options", "").splitlines())
    settings.is_plain |= attributes.get("version") == "1"
    return settings


def spaces_maker(
    attributes: Mapping[str, Any], factory: Factory | None
) -> Callable[[], Any] | None:
    """For the policy of a run: a function that gives the spaces of its Gymnasium environment."""
    name = attributes.get("environment", "")
    if not name.startswith("gym:"):
        return None

    def make_spaces() -> Any:
        from weft._gym_server.making import Maker

        maker = Maker(name[4:], factory, settings_in(attributes))
        with contextlib.closing(
            maker.single() if maker.makes_single else maker.batch(1)
        ) as game:
            return spaces_of(game, attributes)

    return make_spaces
