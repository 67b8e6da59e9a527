"""What goes into a wheel, without building one. tests/install/wheel.sh tests a real wheel."""

import os
import subprocess
import sys

from conftest import BUILD, SOURCE


def test_the_installed_package_stands_by_itself(tmp_path):
    subprocess.run(
        ["cmake", "--install", BUILD, "--component", "python", "--prefix", tmp_path],
        check=True,
        capture_output=True,
    )
    assert not [path for path in tmp_path.rglob("*") if path.is_symlink()]

    def python(program, *words):
        environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
        return subprocess.check_output(
            [sys.executable, "-c", program, *words], env=environment, text=True
        )

    loaded = python(
        "import weft; weft.denoise([1.0] * 16); weft.gym.make_vec('cartpole');"
        "print(open('/proc/self/maps').read())"
    )
    assert f"{tmp_path}/weft/lib/weft/liboperations_wavelets_cpu.so" in loaded
    assert f"{BUILD}/lib" not in loaded
    assert "poisson" in python("import weft_command; weft_command.weft()", "list")


def test_missing_packages_are_named_in_one_line(tmp_path):
    """CMake is told to look for headers only in an empty folder."""
    flags = [
        f"-DCMAKE_FIND_ROOT_PATH={tmp_path}",
        "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY",
    ]
    done = subprocess.run(
        ["cmake", "-S", SOURCE, "-B", tmp_path / "build", "-DSKBUILD=2", *flags],
        capture_output=True,
        text=True,
    )
    (line,) = [line for line in done.stderr.splitlines() if "-dev" in line]
    assert done.returncode != 0
    assert "sudo apt install libboost-dev" in line and "libcfitsio-dev" in line
