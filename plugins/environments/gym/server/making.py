"""Makes environments from an id, or with a user's function."""

from __future__ import annotations

import importlib
import inspect
import mmap
from collections.abc import Callable
from typing import Any

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec, find_highest_version, parse_env_id

from .atari import make_game
from .protocol import Refusal, advice_to_install
from .settings import Settings

Factory = Callable[..., Any]
FUNCTION_ID = "<function>"  # The id of an environment that a user's function makes.


def registered(name: str) -> EnvSpec | None:
    """An id without a version stands for the latest."""
    space, title, version = parse_env_id(name)
    latest = find_highest_version(space, title) if version is None else None
    return gym.registry.get(name) or gym.registry.get(f"{name}-v{latest}")


def find_spec(full_name: str) -> EnvSpec | None:
    module, _, name = full_name.rpartition(":")
    if module:
        importlib.import_module(module)
    if registered(name) is None:
        try:
            import ale_py  # noqa: F401 (it registers the games)
        except ImportError as missing:
            if name.startswith("ALE/"):
                packages = "gymnasium ale-py opencv-python-headless"
                raise Refusal(advice_to_install(missing, packages)) from missing
    return registered(name)


def is_atari(name: str, spec: EnvSpec, settings: Settings) -> bool:
    """Release 1.0 did not preprocess a game whose id had neither a version nor `ALE/`."""
    was_preprocessed = name.rpartition(":")[2].startswith((spec.id, "ALE/"))
    return str(spec.entry_point).startswith("ale_py") and (
        was_preprocessed or not settings.is_plain
    )


def resident_bytes() -> int:
    with open("/proc/self/statm") as pages:
        return int(pages.read().split()[1]) * mmap.PAGESIZE


class Maker:
    """With a `factory`, it makes that function's environments, whatever their id."""

    def __init__(self, name: str, factory: Factory | None, settings: Settings) -> None:
        if factory is None and name == FUNCTION_ID:
            raise Refusal(
                "it was made by a Python function; give that function as `environment`"
            )
        self.name, self.factory, self.keywords = name, factory, settings.keywords
        spec = None if factory else find_spec(name)
        self.is_atari = spec is not None and is_atari(name, spec, settings)
        if factory:
            self.makes_batch = "num_envs" in inspect.signature(factory).parameters
            self.makes_single = not self.makes_batch
        else:
            # ALE's own batches would preprocess the frames in another way.
            is_offered = (
                spec and spec.vector_entry_point and not spec.additional_wrappers
            )
            self.makes_batch = bool(is_offered) and not self.is_atari
            self.makes_single = spec is None or spec.entry_point is not None

    def single(self, draws: bool = False) -> Any:
        if self.factory:
            return self.factory(**self.keywords)
        keywords = self._keywords(draws)
        if self.is_atari:
            return self._checking_keywords(lambda: make_game(self.name, keywords))
        return self._checking_keywords(lambda: gym.make(self.name, **keywords))

    def batch(self, count: int, draws: bool = False) -> Any:
        if self.factory:
            return self.factory(num_envs=count, **self.keywords)
        keywords = self._keywords(draws)
        return self._checking_keywords(
            lambda: gym.make_vec(self.name, count, "vector_entry_point", **keywords)
        )

    def singles(self, count: int, draws: bool, memory: int) -> list[Any]:
        """Refuses a count that cannot fit, as soon as enough are made to measure their size."""
        games = [self.single(draws)]  # It has also loaded what all of them share.
        start = resident_bytes()
        for measured in range(1, count):
            games.append(self.single())
            if games[-1].unwrapped is games[0].unwrapped:
                raise Refusal("the function must make a new environment at each call")
            grown = resident_bytes() - start
            needed = grown * count // measured
            if grown > 8 << 20 and needed > memory:
                raise Refusal(
                    f"--environments is too large: {count} in one process need about"
                    f" {needed // 10**6} MB of memory and {memory // 10**6} MB are available"
                )
        return games

    def _keywords(self, draws: bool) -> dict[str, Any]:
        return {**self.keywords, "render_mode": "rgb_array"} if draws else self.keywords

    def _checking_keywords(self, make: Callable[[], Any]) -> Any:
        try:
            return make()
        except TypeError as failure:
            if not any(
                f"keyword argument '{key}'" in str(failure) for key in self.keywords
            ):
                raise
            cause = str(failure).partition(" was raised from")[0]
            raise Refusal(f"{cause}; check --environment-options") from failure
