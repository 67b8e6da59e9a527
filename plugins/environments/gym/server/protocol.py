"""A request is a letter and its data. Its answer is a status byte and raw, dense arrays."""

from __future__ import annotations

import sys

OK, FAILED, BAD_INPUT = b"\0", b"\1", b"\2"


class Refusal(Exception):
    """An error in the user's input or installation."""


def counted(data: bytes) -> bytes:
    return len(data).to_bytes(8, sys.byteorder) + data


def text(*words: object) -> bytes:
    return counted(" ".join(map(str, words)).encode(errors="replace"))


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
