"""Answers the gym plugin's requests."""

from __future__ import annotations

import importlib
import json
import pickle

import gymnasium as gym
import numpy as np

from .batches import Batch, Singles, Vectorised
from .making import Factory, Maker
from .observations import to_bytes
from .protocol import BAD_INPUT, OK, Refusal, counted, text
from .settings import Settings


def is_portable(spec: gym.envs.registration.EnvSpec) -> bool:
    """Whether it is one of Gymnasium's or ALE's own environments, with plain data as arguments."""
    try:
        json.dumps(spec.kwargs)
    except TypeError:
        return False
    is_stock = str(spec.entry_point).startswith(("gymnasium.", "ale_py"))
    return is_stock and not spec.additional_wrappers


class Server:
    """With a `factory`, it makes that function's environments, whatever their id."""

    batch: Batch

    def __init__(self, factory: Factory | None = None) -> None:
        self.factory = factory

    def answer(self, request: bytes) -> bytes:
        handlers = {
            b"e": self.export_registration,
            b"i": self.import_registration,
            b"c": self.configure,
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
        if hasattr(self, "batch"):
            self.batch.close()

    def export_registration(self, name: bytes) -> list[bytes]:
        """What a child process needs to make the same environment. It is empty if none could."""
        spec = None if self.factory else gym.registry[name.decode()]
        return [counted(pickle.dumps(spec) if spec and is_portable(spec) else b"")]

    def import_registration(self, request: bytes) -> list[bytes]:
        spec = pickle.loads(request)
        # The import comes first, since it may register the id too.
        importlib.import_module(spec.entry_point.partition(":")[0])
        gym.registry[spec.id] = spec
        return []

    def configure(self, request: bytes) -> list[bytes]:
        """Takes whether to draw, the autoreset, the id and the options, each ended by a NUL.
        It gives whether the environments will be one VectorEnv."""
        draws, self.autoreset, name, *options = request.decode().split("\0")[:-1]
        self.draws, self.settings = draws == "1", Settings.parse(options)
        self.maker = maker = Maker(name, self.factory, self.settings)
        is_wanted = self.autoreset == "any" and not self.draws
        self.is_vectorised = maker.makes_batch and (is_wanted or not maker.makes_single)
        return [text(int(self.is_vectorised))]

    def make(self, request: bytes) -> list[bytes]:
        """Makes the environments. It gives the spaces and the frame rate, as gym.cpp reads them."""
        count, draws, memory = map(int, request.split())
        if self.is_vectorised:
            self.batch = Vectorised(self.maker.batch(count, bool(draws)), self.settings)
            own = "next-step" if self.batch.resets_late else "same-step"
            if self.autoreset not in ("any", own):
                raise Refusal(f"it is vectorised, and needs --autoreset {own}")
        else:
            games = self.maker.singles(count, bool(draws), memory)
            self.batch = Singles(games, self.settings, self.autoreset == "next-step")

        batch, is_atari = self.batch, self.maker.is_atari
        observations, actions = batch.spaces.observations, batch.spaces.actions
        flags = actions.is_single, batch.has_masks, batch.resets_late, is_atari
        fps = 15 if is_atari else batch.games[0].metadata.get("render_fps") or 30
        time_limit = (
            getattr(getattr(batch.games[0], "spec", None), "max_episode_steps", None)
            or 0
        )
        bounds = (
            [[], []] if actions.choices else [actions.space.low, actions.space.high]
        )
        return [
            text(*map(int, flags), observations.number_count, time_limit, fps),
            text(*observations.picture_shape),
            text(*actions.choices),
            *(text(*np.ravel(bound).astype(float)) for bound in bounds),
        ]

    def reset(self, request: bytes) -> list[bytes]:
        return self.batch.reset(np.frombuffer(request, np.uint32).tolist())

    def step(self, request: bytes) -> list[bytes]:
        return self.batch.step(request)

    def draw(self, _: bytes) -> list[bytes]:
        try:
            picture = np.asarray(self.batch.render())
        except NotImplementedError:
            return [text()]
        if picture.ndim != 3:
            return [text()]
        return [text(*picture.shape), to_bytes(picture, "a picture").tobytes()]
