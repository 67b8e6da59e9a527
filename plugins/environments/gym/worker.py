"""Hosts some Gymnasium environments for the gym plugin, over the socket on descriptor 3.

Arguments: the id, the count, 1 to draw pictures, and the bytes of memory that it may take. A
request is a letter and its arrays, and its answer is a status byte and its arrays; worker.hpp has
the statuses. Arrays are raw and dense. Descriptor 4 must stay open: worker.cpp says why.
"""

from __future__ import annotations

import mmap
import socket
import sys
import traceback
from typing import Any

OK, FAILED, BAD_INPUT = b"\0", b"\1", b"\2"


class Refusal(Exception):
    """An error in the user's input or installation."""


class Connection:
    def __init__(self) -> None:
        self.socket = socket.socket(fileno=3)
        self.incoming = self.socket.makefile("rb")

    def read(self, size: int) -> bytes:
        data = self.incoming.read(size)
        if len(data) < size:
            sys.exit()  # Weft has finished.
        return data

    def answer(self, *parts: bytes, status: bytes = OK) -> None:
        self.socket.sendall(b"".join((status, *parts)))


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


connection = Connection()
try:
    import gymnasium as gym
    import numpy as np
except ImportError as missing:
    connection.answer(text(advice_to_install(missing, "gymnasium")), status=BAD_INPUT)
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


def make(name: str, draws: bool) -> gym.Env[Any, Any]:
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


def resident_bytes() -> int:
    with open("/proc/self/statm") as pages:
        return int(pages.read().split()[1]) * mmap.PAGESIZE


def make_all(
    name: str, count: int, draws: bool, memory: int
) -> list[gym.Env[Any, Any]]:
    """Refuses a count that cannot fit, as soon as enough are made to measure their size."""
    games = [make(name, draws)]  # The first also loads what all of them share.
    start = resident_bytes()
    for measured in range(1, count):
        games.append(make(name, False))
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


class Games:
    def __init__(self, name: str, count: int, draws: bool, memory: int) -> None:
        self.games = make_all(name, count, draws, memory)
        self.is_atari = is_atari(name)
        self.observation_space: Any = self.games[0].observation_space
        self.action_space: Any = self.games[0].action_space
        self.has_pixels = self.observation_space.dtype == np.uint8 and len(
            self.observation_space.shape or ()
        ) in (2, 3)
        self.is_discrete = isinstance(self.action_space, gym.spaces.Discrete)
        if not self.is_discrete and not isinstance(self.action_space, gym.spaces.Box):
            raise Refusal(
                f"its actions are {self.action_space}, and Weft takes Discrete and Box"
            )
        if not self.observation_space.is_np_flattenable:
            raise Refusal(
                f"its observations are {self.observation_space}, which have no fixed size"
            )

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

    def encode(self, observation: Any, shape: tuple[int, ...]) -> bytes:
        converted = self.convert(observation)
        if converted.shape != shape:
            raise ValueError(
                f"an observation has the shape {converted.shape}, and not {shape}"
            )
        return bytes(converted.tobytes())

    def describe(self) -> tuple[bytes, ...]:
        """The spaces and the frame rate, in the order in which gym.cpp reads them."""
        self.shape = self.convert(self.observation_space.sample()).shape
        fps = self.games[0].metadata.get("render_fps") or 30
        choices = self.action_space.n if self.is_discrete else 0
        return (
            text(
                int(self.has_pixels),
                choices,
                int(self.is_atari),
                15 if self.is_atari else fps,
            ),
            text(*self.shape),
            text(*([] if self.is_discrete else self.action_space.low.flat)),
            text(*([] if self.is_discrete else self.action_space.high.flat)),
        )

    def reset(self) -> list[bytes]:
        seeds = np.frombuffer(connection.read(4 * len(self.games)), np.uint32).tolist()
        return [
            self.encode(g.reset(seed=s)[0], self.shape)
            for g, s in zip(self.games, seeds)
        ]

    def read_actions(self) -> list[Any]:
        count = len(self.games)
        if self.is_discrete:
            return list(
                (
                    np.frombuffer(connection.read(4 * count), np.int32)
                    + self.action_space.start
                ).tolist()
            )
        values = np.frombuffer(
            connection.read(4 * count * self.action_space.low.size), np.float32
        )
        return list(
            values.astype(self.action_space.dtype).reshape(
                count, *self.action_space.shape
            )
        )

    def step(self) -> list[bytes]:
        """Rewards, the two flags, observations, and the last ones of the episodes that ended."""
        rewards, terminated, truncated, observations, finals = [], [], [], [], []
        for game, action in zip(self.games, self.read_actions()):
            observation, reward, has_ended, is_cut, _ = game.step(action)
            if has_ended or is_cut:
                finals.append(self.encode(observation, self.shape))
                observation, _ = game.reset()
            rewards.append(float(reward))
            terminated.append(bool(has_ended))
            truncated.append(bool(is_cut))
            observations.append(self.encode(observation, self.shape))
        flags = [bytes(terminated), bytes(truncated)]
        return [np.array(rewards, np.float32).tobytes(), *flags, *observations, *finals]

    def draw(self) -> list[bytes]:
        picture = np.asarray(self.games[0].render())
        if picture.ndim != 3:
            return [text()]
        return [text(*picture.shape), to_bytes(picture, "a picture").tobytes()]


def serve(name: str, count: str, draws: str, memory: str) -> None:
    games = Games(name, int(count), draws == "1", int(memory))
    connection.answer(*games.describe())
    requests = {b"r": games.reset, b"s": games.step, b"d": games.draw}
    try:
        while True:
            connection.answer(*requests[connection.read(1)]())
    except SystemExit:
        for game in games.games:
            game.close()


try:
    serve(*sys.argv[1:])
except (Refusal, ImportError, gym.error.Error) as refusal:
    connection.answer(text(refusal), status=BAD_INPUT)
except Exception as failure:
    where = traceback.extract_tb(failure.__traceback__)[-1]
    cause = f"{type(failure).__name__}: {failure} ({where.filename}:{where.lineno})"
    connection.answer(text(cause), status=FAILED)
