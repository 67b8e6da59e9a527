"""A server of Gymnasium environments for the gym plugin. The Python package has it too.

A request is a letter and its data, and its answer is a status byte and its arrays, which are raw
and dense. As a program, it takes requests from the socket on descriptor 3, each after a length of
eight bytes. Descriptor 4 must stay open: worker.cpp says why.
"""

from __future__ import annotations

import functools
import importlib
import json
import mmap
import pickle
import socket
import sys
import traceback
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    Factory = Callable[[], "gym.Env[Any, Any]"]

OK, FAILED, BAD_INPUT = b"\0", b"\1", b"\2"
FUNCTION_ID = "<function>"  # The id of an environment that a user's function makes.


class Refusal(Exception):
    """An error in the user's input or installation."""


def text(*words: object) -> bytes:
    encoded = " ".join(map(str, words)).encode(errors="replace")
    return len(encoded).to_bytes(8, sys.byteorder) + encoded


def advice_to_install(missing: ImportError, packages: str) -> str:
    """A system's own Python refuses `pip install` (PEP 668), so that needs a venv."""
    if sys.prefix != sys.base_prefix:
        remedy = f"run `{sys.executable} -m pip install {packages}`"
    else:
        remedy = (
            f"run `{sys.executable} -m venv ~/weft-gym && ~/weft-gym/bin/pip install {packages}`,"
            " and set WEFT_PYTHON=~/weft-gym/bin/python"
        )
    return f"{sys.executable}: {missing}; {remedy}"


try:
    import gymnasium as gym
    import numpy as np
except ImportError as missing:
    if __name__ != "__main__":
        raise
    with socket.socket(fileno=3) as host:
        host.recv(4096)  # The host must be able to send its first request.
        host.sendall(BAD_INPUT + text(advice_to_install(missing, "gymnasium")))
    sys.exit()


class FireOnReset(gym.Wrapper[Any, Any, Any, Any]):
    """Presses FIRE after a reset, since some Atari games do not start without it."""

    def reset(self, **options: Any) -> tuple[Any, dict[str, Any]]:
        self.env.reset(**options)
        observation, _, _, _, info = self.env.step(1)
        return observation, info


def is_atari(name: str) -> bool:
    name = name.rpartition(":")[2]  # Drops the MODULE of MODULE:ID.
    if name not in gym.registry:
        try:
            import ale_py  # noqa: F401 (it registers the games)
        except ImportError as missing:
            if name.startswith("ALE/"):
                packages = "gymnasium ale-py opencv-python-headless"
                raise Refusal(advice_to_install(missing, packages)) from missing
    known = name in gym.registry and str(gym.registry[name].entry_point).startswith(
        "ale_py"
    )
    return known or name.startswith("ALE/")


def make(name: str, draws: bool = False) -> gym.Env[Any, Any]:
    options: dict[str, Any] = {"render_mode": "rgb_array"} if draws else {}
    if not is_atari(name):
        return gym.make(name, **options)
    game = gym.make(name, frameskip=1, **options)
    atari: Any = game.unwrapped
    game = gym.wrappers.AtariPreprocessing(
        game, noop_max=30, frame_skip=4, screen_size=84
    )
    if atari.get_action_meanings()[1] == "FIRE":
        game = FireOnReset(game)
    return gym.wrappers.FrameStackObservation(game, 4)


def is_portable(spec: gym.envs.registration.EnvSpec) -> bool:
    """Whether it is one of Gymnasium's or ALE's own environments, with plain data as arguments."""
    try:
        json.dumps(spec.kwargs)
    except TypeError:
        return False
    is_stock = str(spec.entry_point).startswith(("gymnasium.", "ale_py"))
    return is_stock and not spec.additional_wrappers


def resident_bytes() -> int:
    with open("/proc/self/statm") as pages:
        return int(pages.read().split()[1]) * mmap.PAGESIZE


def make_all(
    first: gym.Env[Any, Any], factory: Factory, count: int, memory: int
) -> list[gym.Env[Any, Any]]:
    """Refuses a count that cannot fit, as soon as enough are made to measure their size."""
    games = [first]  # It has also loaded what all of them share.
    start = resident_bytes()
    for measured in range(1, count):
        games.append(factory())
        if games[-1].unwrapped is first.unwrapped:
            raise Refusal("the function must make a new environment at each call")
        grown = resident_bytes() - start
        needed = grown * count // measured
        if grown > 8 << 20 and needed > memory:
            raise Refusal(
                f"--environments is too large: {count} in one process need about"
                f" {needed // 10**6} MB of memory and {memory // 10**6} MB are available"
            )
    return games


def to_bytes(pixels: Any, what: str) -> Any:
    """A plain conversion would wrap large values, and make floats from 0 to 1 black."""
    given = np.asarray(pixels)
    converted = given.astype(np.uint8, copy=False)
    if converted is not given and not np.array_equal(converted, given):
        raise ValueError(f"{what} has values that are not whole numbers from 0 to 255")
    return converted


class Spaces:
    """Converts between an environment's observations and actions and Weft's."""

    def __init__(self, game: gym.Env[Any, Any]) -> None:
        self.observation_space: Any = game.observation_space
        self.action_space: Any = game.action_space
        self.has_pixels = self.observation_space.dtype == np.uint8 and len(
            self.observation_space.shape or ()
        ) in (2, 3)
        self.is_structured = not isinstance(self.observation_space, gym.spaces.Box)
        self.is_discrete = isinstance(self.action_space, gym.spaces.Discrete)
        if not self.is_discrete and not isinstance(self.action_space, gym.spaces.Box):
            raise Refusal(
                f"its actions are {self.action_space}, and Weft takes Discrete and Box"
            )
        if not self.observation_space.is_np_flattenable:
            raise Refusal(
                f"its observations are {self.observation_space}, which have no fixed size"
            )
        self.shape = self.convert(self.observation_space.sample()).shape

    def convert(self, observation: Any) -> Any:
        """Pictures get their channels first, and all else becomes a row of floats."""
        if not self.has_pixels:
            return np.asarray(
                gym.spaces.flatten(self.observation_space, observation), np.float32
            )
        picture = to_bytes(observation, "an observation")
        if picture.ndim == 2:
            return picture[None]
        return (
            picture.transpose(2, 0, 1)
            if picture.shape[2] < picture.shape[0]
            else picture
        )

    def encode(self, observation: Any) -> bytes:
        converted = self.convert(observation)
        if converted.shape != self.shape:
            raise ValueError(
                f"an observation has the shape {converted.shape}, and not {self.shape}"
            )
        return bytes(converted.tobytes())

    def decode(self, actions: bytes) -> list[Any]:
        space = self.action_space
        if self.is_discrete:
            return list((np.frombuffer(actions, np.int32) + space.start).tolist())
        values = np.frombuffer(actions, np.float32).astype(space.dtype)
        return list(values.reshape(-1, *space.shape))


class Server:
    """With a `factory`, it makes that function's environments, whatever their id."""

    def __init__(self, factory: Factory | None = None) -> None:
        self.factory = factory
        self.games: list[gym.Env[Any, Any]] = []

    def answer(self, request: bytes) -> bytes:
        handlers = {
            b"e": self.export_registration,
            b"i": self.import_registration,
            b"m": self.make,
            b"r": self.reset,
            b"s": self.step,
            b"d": self.draw,
        }
        try:
            return b"".join([OK, *handlers[request[:1]](request[1:])])
        except (Refusal, ImportError, gym.error.Error) as refusal:
            return BAD_INPUT + text(refusal)

    def close(self) -> None:
        for game in self.games:
            game.close()

    def export_registration(self, name: bytes) -> list[bytes]:
        """What a child process needs to make the same environment. It is empty if none could."""
        spec = None if self.factory else gym.registry[name.decode()]
        data = pickle.dumps(spec) if spec and is_portable(spec) else b""
        return [len(data).to_bytes(8, sys.byteorder), data]

    def import_registration(self, request: bytes) -> list[bytes]:
        spec = pickle.loads(request)
        # The import comes first, since it may register the id too.
        importlib.import_module(spec.entry_point.partition(":")[0])
        gym.registry[spec.id] = spec
        return []

    def make(self, request: bytes) -> list[bytes]:
        """Makes the environments. It gives the spaces and the frame rate, as gym.cpp reads them."""
        count, draws, pauses, memory, name = request.decode().split(" ", 4)
        if self.factory is None and name == FUNCTION_ID:
            raise Refusal(
                "it was made by a Python function; give that function as `environment`"
            )
        factory = self.factory or functools.partial(make, name)
        first = factory() if self.factory else make(name, draws == "1")
        self.spaces = spaces = Spaces(first)
        self.games = make_all(first, factory, int(count), int(memory))
        self.pauses_after_end = pauses == "1"

        is_game = self.factory is None and is_atari(name)
        fps = 15 if is_game else first.metadata.get("render_fps") or 30
        actions = spaces.action_space
        choices = actions.n if spaces.is_discrete else 0
        return [
            text(int(spaces.has_pixels), choices, int(is_game), fps),
            text(*spaces.shape),
            text(*([] if spaces.is_discrete else actions.low.flat)),
            text(*([] if spaces.is_discrete else actions.high.flat)),
        ]

    def reset(self, request: bytes) -> list[bytes]:
        self.paused: dict[int, bytes] = {}  # The first observations of new episodes.
        seeds = np.frombuffer(request, np.uint32).tolist()
        return [
            self.spaces.encode(game.reset(seed=seed)[0])
            for game, seed in zip(self.games, seeds)
        ]

    def step(self, request: bytes) -> list[bytes]:
        """Rewards, the two flags, observations, and the last ones of the episodes that ended."""
        count = len(self.games)
        rewards = np.zeros(count, np.float32)
        terminated, truncated = bytearray(count), bytearray(count)
        observations, finals = [], []
        for i, action in enumerate(self.spaces.decode(request)):
            if i in self.paused:
                observations.append(self.paused.pop(i))
                continue
            observation, reward, has_ended, is_cut, _ = self.games[i].step(action)
            rewards[i] = float(reward)
            terminated[i], truncated[i] = bool(has_ended), bool(is_cut)
            shown = self.spaces.encode(observation)
            if has_ended or is_cut:
                finals.append(shown)
                shown = self.spaces.encode(self.games[i].reset()[0])
                if self.pauses_after_end:
                    self.paused[i] = shown
            observations.append(shown)
        flags = [bytes(terminated), bytes(truncated)]
        return [rewards.tobytes(), *flags, *observations, *finals]

    def draw(self, _: bytes) -> list[bytes]:
        picture = np.asarray(self.games[0].render())
        if picture.ndim != 3:
            return [text()]
        return [text(*picture.shape), to_bytes(picture, "a picture").tobytes()]


def serve(host: socket.socket) -> None:
    server = Server()
    incoming = host.makefile("rb")
    while length := incoming.read(
        8
    ):  # The host closes the socket when it has finished.
        try:
            answer = server.answer(incoming.read(int.from_bytes(length, sys.byteorder)))
        except Exception as failure:
            where = traceback.extract_tb(failure.__traceback__)[-1]
            cause = f"{type(failure).__name__}: {failure}"
            answer = FAILED + text(f"{cause} ({where.filename}:{where.lineno})")
        host.sendall(answer)
    server.close()


if __name__ == "__main__":
    serve(socket.socket(fileno=3))
