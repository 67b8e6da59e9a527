"""The operations as functions and as objects."""

import gc
import inspect
import json
import logging
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import DROP, FIXTURES, SOURCE, blend_inputs, command, noise
from numpy.testing import assert_allclose, assert_array_equal

import weft

IMAGES = SOURCE / "configs/images"


def test_a_blend_is_that_of_the_command(tmp_path):
    files = {"source": "cat.jpg", "mask": "eye-mask.png", "target": "coffee.jpg"}
    flags = [
        word for port, name in files.items() for word in (f"--{port}", IMAGES / name)
    ]
    assert (
        command(
            "poisson", *flags, "--from=120,72", "--at=236,103", "-o", tmp_path / "a.png"
        ).returncode
        == 0
    )
    pictures = {port: weft.read(IMAGES / name) for port, name in files.items()}
    blend = weft.poisson(**pictures, from_=(120, 72), at=(236, 103))
    assert_array_equal(blend, weft.read(tmp_path / "a.png"))
    assert_array_equal(
        blend, weft.poisson(*pictures.values(), from_="120,72", at=np.array([236, 103]))
    )
    assert (blend != pictures["target"]).any()


def test_a_colour_picture_is_denoised_as_the_command_denoises_its_file(tmp_path):
    noisy = IMAGES / "cat-noisy.png"
    assert (
        command(
            "denoise", "-i", noisy, "-w", "sym8", "-o", tmp_path / "a.npy"
        ).returncode
        == 0
    )
    clean = weft.denoise(weft.read(noisy), wavelet="sym8", backend="omp")
    assert_array_equal(clean, np.load(tmp_path / "a.npy"))


def test_outputs_by_name_and_both_forms_of_a_port():
    signal = noise(32, 48)
    bands, packed, report = weft.dwt(
        signal, levels=2, outputs=("output", "packed", "report")
    )
    assert_array_equal(bands["aa_2"], packed[:8, :12])
    assert (report.operation, report.metrics["levels"], report.ranks) == ("dwt", 2, 1)
    assert_allclose(weft.idwt(bands), signal)
    assert_allclose(weft.idwt(pickle.loads(pickle.dumps(bands.copy()))), signal)
    flags = {"wavelet": "haar", "levels": 2, "axes": (0, 1), "shape": signal.shape}
    assert_allclose(weft.idwt(packed, **flags), signal)
    assert_allclose(weft.idwt(packed=packed, **flags), signal)
    assert weft.dwt(signal, outputs="picture").dtype == np.uint8


def test_frames_stay_as_they_were():
    frames, copies = [], []
    for frame in weft.flip(**DROP, outputs=("mesh", "particles", "diffuse")):
        frames.append(frame)
        copies.append((frame.mesh.vertices.copy(), frame.particles.copy()))
    assert [frame.number for frame in frames] == [0, 1, 2, 3]
    assert frames[3].time == pytest.approx(0.1)
    for frame, (vertices, particles) in zip(frames, copies):
        assert_array_equal(frame.mesh.vertices, vertices)
        assert_array_equal(frame.particles, particles)
    mesh = frames[3].mesh
    assert mesh.vertices.shape == mesh.normals.shape == (mesh.triangles.max() + 1, 3)
    assert mesh.velocities[:, 1].mean() == pytest.approx(-0.98, abs=0.2)
    assert frames[0].diffuse is None
    with pytest.raises(AttributeError, match="asked for mesh, particles"):
        frames[0].pressure


def test_a_mesh_comes_from_a_file_or_from_an_array(tmp_path):
    mesh = next(weft.flip(**DROP)).mesh
    lines = [f"v {x!r} {y!r} {z!r}" for x, y, z in mesh.vertices.tolist()]
    lines += [f"f {a} {b} {c}" for a, b, c in mesh.triangles + 1]
    (tmp_path / "drop.obj").write_text("\n".join(lines) + "\n")

    def particles(file, **more):
        scene = {**DROP, "liquid": [{"mesh": {"file": file}}], "outputs": "particles"}
        return next(weft.flip(**scene, **more)).particles

    from_file = particles(tmp_path / "drop.obj")
    assert len(from_file) > 1000
    assert_array_equal(
        from_file, particles("own", meshes={"own": mesh.vertices[mesh.triangles]})
    )


def test_a_bake_goes_on_from_a_checkpoint():
    whole = list(weft.flip(**DROP, outputs=("particles", "checkpoint")))
    rest = list(weft.flip(**DROP, resume_from=whole[1].checkpoint, outputs="particles"))
    assert [frame.number for frame in rest] == [2, 3]
    assert_array_equal(rest[-1].particles, whole[-1].particles)


def test_an_object_is_called_again_and_stepped():
    inputs = blend_inputs()
    poisson = weft.Operation("poisson", at=(10, 5))
    first = poisson(**inputs)
    assert_array_equal(poisson(**inputs), first)
    poisson.start(**inputs)
    assert not poisson.step().done
    early = poisson.result()
    early_copy = early.copy()
    while not (progress := poisson.step()).done:
        pass
    assert_array_equal(poisson.result(), first)
    assert_array_equal(early, early_copy)
    assert (early != first).any()
    assert poisson.report.converged
    assert poisson.report.metrics["iterations"] == progress.metrics["iterations"]
    with pytest.raises(ValueError, match="the run is done"):
        poisson.step()
    with pytest.raises(ValueError, match="no run is going on"):
        weft.Operation("poisson").step()


def test_a_new_run_gives_nothing_of_the_last():
    denoise = weft.Operation("denoise")
    denoise(noise(64))
    denoise.start(noise(64, seed=1))
    with pytest.raises(ValueError, match="no result before"):
        denoise.result()
    flip = weft.Operation("flip", **DROP)
    first = flip()
    next(first)
    second = flip()
    with pytest.raises(RuntimeError, match="another run"):
        next(first)
    assert next(second).number == 0


def test_a_strangers_operations_are_functions(kit, caplog):
    picture = noise(4, 5, dtype="uint8") // 4
    balls = [{"center": (0, 0, 2), "radius": 1}]
    with caplog.at_level(logging.INFO, "weft"):
        scaled, report = weft.scale(
            picture,
            gain=2,
            ball=balls,
            chatty=True,
            label="é",
            outputs=["output", "report"],
        )
    assert_array_equal(scaled, 2 * picture)
    assert (report.backend, report.metrics, caplog.messages) == (
        "kit",
        {"reach": 3},
        ["é"],
    )
    assert inspect.signature(weft.scale).parameters["gain"].default == 1
    assert "what to multiply by" in weft.scale.__doc__
    assert "radius: how large it is" in weft.scale.__doc__
    assert "scale" in dir(weft)
    # It has no output, and so gives its report.
    assert weft.wait().metrics["waited"] == 3
    assert [frame.picture.tolist() for frame in weft.still(picture)] == [
        picture.tolist()
    ] * 2
    with pytest.raises(RuntimeError):
        weft.clock(fail_at=2)
    with pytest.raises(ValueError, match="does not export weft_plugin_entry"):
        weft.load_plugin(FIXTURES / "libbackend_no_symbol.so")


def stubs(*plugins):
    return subprocess.check_output(
        [sys.executable, "-m", "weft.stubs", *plugins], text=True
    )


def test_the_stubs_are_those_of_the_descriptions():
    stored = Path(weft.__file__).with_name("_operations.pyi").read_text()
    assert stubs() == stored, "write it again, as docs/contributing.md says"
    assert "    gain: float = 1.0,\n" in stubs(FIXTURES / "libbackend_kit.so")


def test_a_type_checker_finds_a_wrong_option(tmp_path):
    (tmp_path / "user.py").write_text(
        "import weft\n"
        "for frame in weft.flip(resolution=(8, 8, 8)): print(frame.number + 1)\n"
        "weft.denoise([1.0], method='bayes', threads=2)\n"
        "weft.denoise([1.0], method='median')\n"
    )
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "user.py"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    errors = [line for line in done.stdout.splitlines() if ": error: " in line]
    assert [line.split(":")[1] for line in errors] == ["4"], done.stdout + done.stderr


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        (["--levels", "-1"], {"levels": -1}),
        (["--wavelet", "db44"], {"wavelet": "db44"}),
        (["--mode", "mirror"], {"mode": "mirror"}),
        (["--levels", "9"], {"levels": 9}),
        (["--threads", "5000"], {"threads": 5000}),
    ],
)
def test_bad_input_has_the_message_of_the_command(tmp_path, flags, keywords):
    np.save(tmp_path / "a.npy", noise(32))
    refused = command("dwt", "-i", tmp_path / "a.npy", "-o", tmp_path / "a.npz", *flags)
    with pytest.raises(ValueError) as error:
        weft.dwt(noise(32), **keywords)
    assert refused.returncode == 2
    assert refused.stderr.endswith(f": {error.value}\n")


def test_wrong_calls_are_type_errors():
    signal = noise(32)
    for call, message in (
        (lambda: weft.denoise(signal, wavlet="db2"), "did you mean 'wavelet'"),
        (lambda: weft.denoise(), "needs the argument 'input'"),
        (lambda: weft.flip(), "needs the argument 'resolution'"),
        (lambda: weft.dwt(signal, "db2"), "give options by name"),
        (lambda: weft.denoise(signal, input=signal), "two values"),
        (lambda: weft.denoise("noisy.png"), "weft.read"),
        (
            lambda: weft.denoise(signal, sigma=object()),
            "sigma cannot be of the type object",
        ),
        (lambda: weft.poisson(*np.ones((3, 4, 4), complex)), "real numbers"),
        (
            lambda: weft.Operation("denoise")(signal, sigma=1),
            "when you make the Operation",
        ),
    ):
        with pytest.raises(TypeError, match=message):
            call()
    with pytest.raises(AttributeError, match="did you mean 'denoise'"):
        weft.denoize
    with pytest.raises(ValueError, match="choose from output, report"):
        weft.denoise(signal, outputs="clean")


def test_floats_on_an_unknown_scale_are_refused():
    inputs = blend_inputs()
    expected = weft.poisson(**inputs)
    inputs["source"] = inputs["source"].astype(np.float32)
    with pytest.raises(ValueError, match="give --range"):
        weft.poisson(**inputs)
    assert_allclose(
        weft.poisson(**inputs, range=(0, 255)).astype(int), expected, atol=1
    )


def test_a_warning_names_the_callers_line():
    with pytest.warns(weft.WeftWarning, match="not converged") as caught:
        weft.poisson(**blend_inputs(), method="equ", iterations=1)
    assert caught[0].filename == __file__


def test_backends():
    backends = weft.backends()
    assert backends["omp"].usable
    assert all(one.usable != bool(one.reason) for one in backends.values())
    report = weft.denoise(noise(64), backend="openmp", threads=3, outputs="report")
    assert (report.backend, report.threads) == ("omp", 3)


def test_run_does_a_config_with_overrides(tmp_path):
    np.save(tmp_path / "a.npy", noise(64))
    (tmp_path / "job.toml").write_text(
        "operation = 'denoise'\ninput = 'a.npy'\noutput = 'b.npy'\n"
    )
    (report,) = weft.run(
        tmp_path / "job.toml", wavelet="db2", report=tmp_path / "report.json"
    )
    assert_array_equal(
        np.load(tmp_path / "b.npy"), weft.denoise(noise(64), wavelet="db2")
    )
    assert (
        report.metrics == json.loads((tmp_path / "report.json").read_text())["metrics"]
    )
    seen = []
    weft.run(tmp_path / "job.toml", progress=seen.append)
    assert seen[-1].done
    with pytest.raises(ValueError, match="nowhere.toml"):
        weft.run(tmp_path / "nowhere.toml")


def test_a_batch_with_a_bad_file_raises_when_the_others_are_done(tmp_path):
    (tmp_path / "a.npy").write_text("no array")
    np.save(tmp_path / "b.npy", noise(64))
    config = tmp_path / "job.toml"
    config.write_text(
        "operation = 'denoise'\ninput = '*.npy'\noutput = 'out/{name}.npy'\n"
    )
    with pytest.raises(ValueError, match="1 of the files") as error:
        weft.run(config)
    assert [bool(report.error) for report in error.value.reports] == [True, False]
    assert (tmp_path / "out/b.npy").exists()


def test_files_give_back_what_was_written(tmp_path):
    for name, array in (
        ("a.png", noise(9, 3, 3, dtype="uint8")),
        ("b.png", noise(9, 7, 4, dtype="uint8")),
        ("c.tif", noise(9, 7, dtype="uint16")),
        ("d.npy", noise(2, 3, 4, 5)),
    ):
        weft.write(tmp_path / name, array)
        again = weft.read(tmp_path / name)
        assert_array_equal(again, array, strict=True)
        again[...] = 0  # It is no view of the file.
    weft.write(tmp_path / "bands.npz", weft.dwt(noise(32), wavelet="db2"))
    assert_allclose(weft.idwt(weft.read(tmp_path / "bands.npz")), noise(32))
    with pytest.raises(ValueError):
        weft.write(tmp_path / "lossy.png", 1000 * noise(9, 7))
    with pytest.raises(TypeError, match="give a mask as numbers"):
        weft.write(tmp_path / "black.png", noise(9, 7) > 0.5)


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6


def test_memory_is_given_back():
    weft.free_memory()
    image = noise(1024, 1024)
    before = resident_megabytes()
    for levels in range(1, 40):
        weft.denoise(image, sigma=levels / 100)
    gc.collect()
    assert resident_megabytes() < before + 300
    weft.free_memory()
    assert resident_megabytes() < before + 10
