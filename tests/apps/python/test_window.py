"""weft-fpie-gui on a virtual X server, whose screen is a file."""

import os
import shutil
import struct
import subprocess
import time

import numpy as np
import pytest
from conftest import PROGRAMS, noise
from numpy.testing import assert_allclose, assert_array_equal

import weft
from weft.fpie import EquProcessor

if not (
    shutil.which("Xvfb")
    and shutil.which("xdotool")
    and (PROGRAMS / "weft-fpie-gui").exists()
):
    pytest.skip("it needs Xvfb, xdotool and weft-fpie-gui", allow_module_level=True)

SOURCE = noise(60, 80, 3, dtype="uint8", seed=1) // 2
TARGET = noise(90, 100, 3, dtype="uint8", seed=2) // 2 + 60
LEFT = {"source": 0, "target": 88, "result": 196}  # The windows lie side by side.


class Desktop:
    def __init__(self, folder, display):
        self.folder = folder
        self.environment = {**os.environ, "DISPLAY": f":{display}"}

    def start(self, *flags):
        words = ["-s", "source.png", "-t", "target.png", "-o", "out.png", *flags]
        program = subprocess.Popen(
            [PROGRAMS / "weft-fpie-gui", *words],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.wait_for("result", TARGET)
        return program

    def do(self, line):
        subprocess.run(["xdotool", *line.split()], env=self.environment, check=True)

    def point(self, window, x, y, then=""):
        self.do(f"mousemove {LEFT[window] + x} {y} {then}")

    def window(self, name):
        content = (self.folder / "Xvfb_screen0").read_bytes()
        header = struct.unpack(">25I", content[:100])  # An XWD file.
        screen = np.frombuffer(content, np.uint8, offset=header[0] + 12 * header[19])
        screen = screen[: 100 * 300 * 4].reshape(100, 300, 4)[..., 2::-1]
        height, width, _ = (SOURCE if name == "source" else TARGET).shape
        return screen[:height, LEFT[name] : LEFT[name] + width].astype(int)

    def wait_for(self, name, picture):
        deadline = time.monotonic() + 60
        while np.abs(self.window(name) - picture).max() > 1:
            assert time.monotonic() < deadline, (
                f"the window '{name}' shows another picture"
            )
            time.sleep(0.02)


@pytest.fixture
def desktop(tmp_path):
    weft.write(tmp_path / "source.png", SOURCE)
    weft.write(tmp_path / "target.png", TARGET)
    line = f"Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 300x100x24 -fbdir {tmp_path}"
    with subprocess.Popen(line.split(), stdout=subprocess.PIPE) as server:
        yield Desktop(tmp_path, int(server.stdout.readline()))
        server.terminate()


def exact_blend(x, y, width=40, height=30):
    mask = np.pad(np.ones((height - 2, width - 2), bool), 1)
    return weft.poisson(
        SOURCE, mask, TARGET, from_=(10, 20), at=(x, y), gradient="max", select="light"
    )


def test_the_exact_blend_follows_the_pointer_and_is_saved(desktop):
    program = desktop.start()
    desktop.point("source", 50, 50, "mousedown 1")
    desktop.point("source", 10, 20, "mouseup 1")
    outlined = SOURCE.copy()
    outlined[[20, 49], 10:50] = outlined[20:50, [10, 49]] = 255
    desktop.wait_for("source", outlined)

    desktop.point("target", 5, 6, "mousedown 1")
    desktop.wait_for("result", exact_blend(5, 6))
    desktop.point("target", 30, 41)
    desktop.wait_for("result", exact_blend(30, 41))
    desktop.point("target", 80, 70, "mouseup 1 key Escape")

    lines = program.communicate()[0].splitlines()
    assert program.returncode == 0
    assert lines[0].startswith("Successfully initialize PIE equ solver")
    assert "mask size (20, 20), abs Error: [" in lines[1]
    assert lines[1].endswith("\tArgs: -h0 20 -w0 10 -h1 70 -w1 80")
    assert_allclose(
        weft.read(desktop.folder / "out.png"),
        exact_blend(80, 70, 20, 20).astype(int),
        atol=1,
    )


def test_with_a_number_of_sweeps_the_result_is_fpies(desktop):
    program = desktop.start("-n", "7", "-b", "gcc")
    desktop.point("target", 4, 9, "click 1 key Escape")
    program.communicate()
    processor = EquProcessor("max", "gcc")
    processor.reset(SOURCE, np.full((60, 80), 255), TARGET, (0, 0), (9, 4))
    assert_array_equal(weft.read(desktop.folder / "out.png"), processor.step(7)[0])


def test_without_a_display_it_says_so(tmp_path):
    weft.write(tmp_path / "a.png", SOURCE)
    environment = {
        name: value for name, value in os.environ.items() if name != "DISPLAY"
    }
    words = [PROGRAMS / "weft-fpie-gui", "-s", "a.png", "-t", "a.png", "-o", "b.png"]
    done = subprocess.run(
        words, cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert (done.returncode, "set DISPLAY" in done.stderr) == (1, True)
