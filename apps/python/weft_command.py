"""Starts the programs that come with the package. It does not import `weft`, to start quickly."""

import os
import signal
import sys


def start(program: str) -> None:
    path = os.path.join(os.path.dirname(__file__), "weft", "bin", program)
    if not os.path.exists(path):
        sys.exit(f"{program} is not in this package, which was built without it")
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    environment = {"WEFT_PYTHON": sys.executable, **os.environ}
    os.execve(path, [path, *sys.argv[1:]], environment)


def weft() -> None:
    start("weft")


def weft_fpie() -> None:
    start("weft-fpie")


def weft_fpie_video() -> None:
    start("weft-fpie-video")


def weft_fpie_gui() -> None:
    start("weft-fpie-gui")
