"""weft.cv2 against OpenCV, and weft.fpie against weft-fpie and fpie's own results."""

import pickle

import cv2
import numpy as np
import pytest
from conftest import SOURCE, command, disc
from numpy.testing import assert_allclose, assert_array_equal

import weft.cv2
from weft.fpie import EquProcessor, GridProcessor, io, process

CAT = cv2.imread(SOURCE / "configs/images/cat.jpg")[20:181, 100:261]
CUP = cv2.imread(SOURCE / "configs/images/coffee.jpg")
FPIE = SOURCE / "tests/data/fpie"


def masks():
    def shown(selected):
        return np.uint8(255) * selected

    ring = shown(disc(161, 60) & ~disc(161, 25))
    parts = np.zeros((161, 161), np.uint8)
    parts[5:40, :50] = parts[90:130, 100:142] = 255
    return {
        "disc": shown(disc(161, 70)),
        "ring": ring,
        "parts": parts,
        "soft": cv2.GaussianBlur(ring, (31, 31), 8),
        "coloured": np.dstack([ring // 2, shown(disc(161, 40)), ring]),
        "smaller than the source": shown(disc(100, 40)),
        "white": np.full((161, 161), 255, np.uint8),
        "none": None,
    }


@pytest.mark.parametrize("flags", [1, 2, 3, 9, 10, 11])
@pytest.mark.parametrize("name", masks())
def test_seamless_clone_is_within_two_levels_of_opencv(name, flags):
    mask = masks()[name]
    ours = weft.cv2.seamlessClone(CAT, CUP, mask, (201, 150), flags)
    assert_array_equal(mask, masks()[name])
    theirs = cv2.seamlessClone(CAT, CUP, mask, (201, 150), flags)
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    assert np.abs(ours.astype(int) - theirs).max() <= 2
    assert np.abs(ours.astype(int) - CUP).max() > 20


@pytest.mark.parametrize(
    ("function", "options"),
    [
        ("colorChange", {"red_mul": 1.5, "green_mul": 0.7, "blue_mul": 0.5}),
        ("illuminationChange", {}),
        ("illuminationChange", {"alpha": 1.5, "beta": 0.1}),
        ("textureFlattening", {}),
        (
            "textureFlattening",
            {"low_threshold": 900, "high_threshold": 300, "kernel_size": 5},
        ),
        (
            "textureFlattening",
            {"low_threshold": 4000, "high_threshold": 9000, "kernel_size": 7},
        ),
    ],
)
@pytest.mark.parametrize("name", ["disc", "parts", "soft", "coloured", "white", "none"])
def test_local_edits_are_within_two_levels_of_opencv(name, function, options):
    mask = masks()[name]
    ours = getattr(weft.cv2, function)(CAT, mask, **options)
    assert_array_equal(mask, masks()[name])
    theirs = getattr(cv2, function)(CAT, mask, **options)
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    assert np.abs(ours.astype(int) - theirs).max() <= 2
    assert np.abs(ours.astype(int) - CAT).max() > 5


def test_local_edits_at_their_limits():
    with_alpha = np.dstack([CAT, CAT[..., 0]])
    given = np.zeros_like(with_alpha)
    assert weft.cv2.colorChange(with_alpha, masks()["disc"], given, 2) is given
    assert_array_equal(given[..., 3], CAT[..., 0])
    assert_array_equal(weft.cv2.illuminationChange(CAT, 0 * masks()["disc"]), CAT)
    assert_array_equal(weft.cv2.textureFlattening(CAT[:2], None), CAT[:2])
    with pytest.raises(cv2.error, match="size of src"):
        weft.cv2.colorChange(CAT, masks()["disc"][1:])
    with pytest.raises(cv2.error, match="aperture"):
        weft.cv2.textureFlattening(CAT, None, kernel_size=4)


@pytest.mark.parametrize("gradient", ["src", "max"])
def test_the_weighted_blend_is_the_same_on_a_gpu(emulator, gradient):
    inputs = {"source": CAT, "target": CUP[:161, :161], "weights": masks()["soft"]}
    inputs["mask"] = np.pad(np.ones((159, 159), bool), 1)
    on_gpu, on_cpu = (
        weft.Operation("_poisson", gradient=gradient, backend=backend)(**inputs)
        for backend in ("emulated", "omp")
    )
    assert_array_equal(on_gpu, on_cpu)
    with pytest.raises(ValueError, match="lie on each other"):
        weft.Operation("_poisson")(**{**inputs, "weights": masks()["soft"][1:]})


def test_seamless_clone_at_its_limits():
    mask = masks()["disc"]
    for place in ((69, 150), (201, 69), (CUP.shape[1] - 70, 150)):
        with pytest.raises(cv2.error):
            cv2.seamlessClone(CAT, CUP, mask.copy(), place, 1)
        with pytest.raises(weft.cv2.error, match="leaves dst") as error:
            weft.cv2.seamlessClone(CAT, CUP, mask, place, 1)
        assert isinstance(error.value, ValueError)
    corner = weft.cv2.seamlessClone(CAT, CUP, mask, (70, 70), 1)
    assert_allclose(
        corner.astype(int),
        cv2.seamlessClone(CAT, CUP, mask.copy(), (70, 70), 1),
        atol=2,
    )
    for tiny in (0 * mask, 255 * np.uint8(disc(161, 0)), 255 * np.uint8(disc(161, 1))):
        assert_array_equal(weft.cv2.seamlessClone(CAT, CUP, tiny, (99, 99), 1), CUP)
    assert pickle.loads(pickle.dumps(error.value)).args == error.value.args
    with pytest.raises(cv2.error, match="src is None"):
        weft.cv2.seamlessClone(None, CUP, mask, (201, 150), 1)
    with pytest.raises(ValueError, match="uint8"):
        weft.cv2.seamlessClone(CAT / 255, CUP, mask, (201, 150), 1)


def test_seamless_clone_keeps_alpha_and_fills_a_given_array():
    with_alpha = np.dstack([CUP, CUP[..., 0]])
    blend = np.zeros_like(with_alpha)
    assert weft.cv2.seamlessClone(CAT, with_alpha, None, (201, 150), 1, blend) is blend
    assert_array_equal(
        blend[..., :3], weft.cv2.seamlessClone(CAT, CUP, None, (201, 150), 1)
    )
    assert_array_equal(blend[..., 3], CUP[..., 0])
    assert weft.cv2.imread is cv2.imread
    assert {"imread", "seamlessClone", "MIXED_CLONE"} <= {*weft.cv2.__all__}


@pytest.mark.parametrize("method", [EquProcessor, GridProcessor])
@pytest.mark.parametrize("backend", ["numpy", "gcc", "openmp"])
def test_processors_do_as_the_command(tmp_path, method, backend):
    files = [FPIE / name for name in ("source.png", "mask.png", "target.png")]
    printed = command(
        *(
            "-s",
            files[0],
            "-m",
            files[1],
            "-t",
            files[2],
            "-o",
            tmp_path / "a.png",
            "-b",
            backend,
        ),
        *("-h0", 3, "-w0", 5, "-h1", 6, "-w1", 9, "-n", 40, "--method", method._method),
        program="weft-fpie",
    ).stdout.splitlines()
    processor = method(backend=backend)
    assert (processor.backend, processor.rank, processor.root) == (backend, 0, True)
    assert (
        printed[1]
        == f"# of vars: {processor.reset(*io.read_images(*files), (3, 5), (6, 9))}"
    )
    processor.sync()
    (early, _), _, (picture, residuals) = (
        processor.step(sweeps) for sweeps in (7, 0, 33)
    )
    assert_array_equal(picture, io.read_image(tmp_path / "a.png"))
    assert (early != picture).any()
    assert_allclose(
        residuals, np.float32(printed[2].split("[")[1][:-1].split()), rtol=1e-6
    )
    if (method, backend) == (EquProcessor, "numpy"):
        assert_allclose(picture.astype(int), cv2.imread(FPIE / "max.png"), atol=1)


def test_processors_take_floats_and_refuse_what_fpie_gets_wrong(tmp_path):
    source, selected, target = CAT[:40, :40], disc(40, 15), CUP[100:164, :80]
    mask = 255 * selected
    # Its choice of the stronger gradient has many ties here.
    processor = EquProcessor()
    assert (
        processor.backend == process.DEFAULT_BACKEND
        and processor.backend in process.ALL_BACKEND
    )
    processor.reset(source, mask, target, (0, 0), (1, 2))
    picture, residuals = processor.step(10)
    processor.reset(np.float64(source), mask, np.float32(target), (0, 0), (1, 2))
    from_floats = processor.step(10)
    assert_allclose(from_floats[0].astype(int), picture, atol=1)
    assert_allclose(from_floats[1], residuals, rtol=1e-3)
    io.write_image(tmp_path / "a.png", picture)
    assert_array_equal(cv2.imread(tmp_path / "a.png"), picture)

    for arguments, message in (
        ((source, mask, target, (0, 0), (-9, 0)), "rows -5 to 27"),
        ((source, mask, target, (0, 9), (0, 0)), "of the source"),
        ((source, selected, target, (0, 0), (0, 0)), "the mask is empty"),
    ):
        with pytest.raises(ValueError, match=message):
            processor.reset(*arguments)
    with pytest.raises(ValueError, match="call reset"):
        processor.step(1)
    with pytest.raises(ValueError, match="not available"):
        GridProcessor(backend="opencl")
