"""WEFT_BUILD names the build whose plugins and commands the tests use."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

import weft

SOURCE = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("WEFT_BUILD", SOURCE / "build"))
PROGRAMS = Path(weft.__file__).parent / "bin"
FIXTURES = BUILD / "tests/plugins"

# On a slow machine, a short run would otherwise log its progress.
os.environ["WEFT_LOG_SECONDS"] = "0"

DROP = {
    "resolution": (16, 16, 16),
    "frames": 3,
    "liquid": [{"sphere": {"center": (1, 1, 1), "radius": 0.5}}],
}


def noise(*shape, dtype="float64", seed=0):
    numbers = np.random.default_rng(seed).random(shape)
    return (numbers * 255 if np.dtype(dtype).kind in "iu" else numbers).astype(dtype)


def disc(side, radius):
    y, x = np.mgrid[:side, :side] - side // 2
    return x * x + y * y <= radius * radius


def blend_inputs(dtype="uint8"):
    return {
        "source": noise(40, 40, 3, dtype=dtype, seed=1),
        "mask": disc(40, 15),
        "target": noise(64, 80, 3, dtype=dtype, seed=2),
    }


def command(*words, program="weft"):
    return subprocess.run(
        [PROGRAMS / program, *map(str, words)], capture_output=True, text=True
    )


def script(text, *launcher):
    """Runs a program in a new interpreter, which must succeed, and returns what it printed."""
    prelude = f"import sys; sys.path.append({str(Path(__file__).parent)!r})\n"
    done = subprocess.run(
        [*launcher, sys.executable, "-c", prelude + textwrap.dedent(text)],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="session")
def kit():
    for name in ("kit", "docking"):
        weft.load_plugin(FIXTURES / f"libbackend_{name}.so")


@pytest.fixture(scope="session")
def emulator():
    weft.load_plugin(BUILD / "tests/emulated")
