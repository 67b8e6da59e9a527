"""Arrays of every layout, in host memory and on the emulated GPU."""

import array
import gc
import weakref

import numpy as np
import pytest
from conftest import blend_inputs, noise, script
from numpy.testing import assert_allclose, assert_array_equal

import weft


def misaligned(given):
    memory = np.zeros(given.nbytes + 1, np.uint8)
    moved = memory[1:].view(given.dtype).reshape(given.shape)
    moved[...] = given
    return moved


def in_records(given):
    records = np.zeros(given.shape, [("flag", "u1"), ("value", given.dtype)])
    records["value"] = given
    return records["value"]


def read_only(given):
    copy = given.copy()
    copy.flags.writeable = False
    return copy


class OnlyDLPack:
    def __init__(self, given):
        self.__dlpack__ = given.__dlpack__
        self.__dlpack_device__ = given.__dlpack_device__


LAYOUTS = {
    "fortran": np.asfortranarray,
    "reversed": lambda given: np.flip(np.flip(given).copy()),
    "gaps": lambda given: given.repeat(2, axis=1)[:, ::2],
    "cropped": lambda given: np.pad(
        given, [(1, 2), (3, 4)] + [(0, 0)] * (given.ndim - 2)
    )[1:-2, 3:-4],
    "big-endian": lambda given: given.astype(given.dtype.newbyteorder(">")),
    "misaligned": misaligned,
    "records": in_records,
    "read-only": read_only,
    "buffer": memoryview,
    "dlpack": OnlyDLPack,
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_every_layout_gives_the_same_result(layout):
    for dtype in ("uint16", "float32"):
        inputs = blend_inputs(dtype)
        laid_out = {port: layout(picture) for port, picture in inputs.items()}
        assert_array_equal(
            weft.poisson(**laid_out), weft.poisson(**inputs), strict=True
        )
        image = noise(40, 50, dtype=dtype)
        assert_array_equal(
            weft.denoise(layout(image)), weft.denoise(image), strict=True
        )
    bands = weft.dwt(image, wavelet="db2")
    moved = weft.Arrays(
        {name: layout(band.copy()) for name, band in bands.items()}, bands.attributes
    )
    assert_array_equal(weft.idwt(moved), weft.idwt(bands))


def test_other_kinds_of_number():
    signal = np.arange(16.0)
    expected = weft.dwt(signal, outputs="packed")
    for given in (
        signal.tolist(),
        array.array("d", signal),
        signal.astype(np.longdouble),
    ):
        assert_array_equal(weft.dwt(given, outputs="packed"), expected)
    assert_allclose(
        weft.dwt(signal.astype(np.float16), outputs="packed"), expected, rtol=1e-6
    )
    constant = np.broadcast_to(2.0, (16,))
    assert_array_equal(
        weft.dwt(constant, outputs="packed"),
        weft.dwt(constant.copy(), outputs="packed"),
    )
    with pytest.raises(ValueError, match="masked"):
        weft.denoise(np.ma.masked_less(signal, 3))


def test_an_input_is_read_where_it_lies_and_is_kept_alive():
    cartpole = weft.Operation("cartpole", steps=0)
    actions = np.zeros(1, np.int32)
    cartpole.start(actions)
    actions[0] = 7  # A copy would still hold a valid action.
    alive = weakref.ref(actions)
    del actions
    gc.collect()
    with pytest.raises(ValueError, match="not 7"):
        cartpole.step()
    cartpole.start()
    assert alive() is None


def test_a_large_result_is_no_copy_and_is_the_callers_for_good():
    denoise = weft.Operation("denoise")
    results = [denoise(noise(200, 200, seed=seed)) for seed in range(4)]
    assert not results[0].flags.owndata
    results[0][...] = 0
    del denoise
    weft.free_memory()
    gc.collect()
    for seed in range(1, 4):
        assert_array_equal(results[seed], weft.denoise(noise(200, 200, seed=seed)))


def test_results_in_a_loop_take_turns_in_two_blocks():
    image = noise(300, 300)
    addresses = set()
    result = None
    for _ in range(8):
        result = weft.dwt(image, outputs="packed")
        addresses.add(result.ctypes.data)
    assert len(addresses) == 2


def test_no_argument_crashes_the_interpreter():
    done = script("""
        import itertools, warnings
        import numpy as np, weft
        from conftest import DROP, blend_inputs, noise
        from weft._core.description import describe

        loop = []
        loop.append(loop)
        huge = np.broadcast_to(np.float32(1), (1 << 20, 1 << 20))
        values = [-1, 0, 1 << 70, float("nan"), "", "\\0", "\\udc80", "\\ud800", b"x", [], [[]], {}, {1: 2}, loop,
                  object(), np.zeros(()), np.zeros(0), np.zeros((0, 4, 3)), np.zeros((1,) * 7), np.zeros((1, 1)),
                  np.full((8, 8), np.nan), np.array([None]), np.zeros(3, "M8[s]"), {"a": np.zeros(0)}, [[1], [1, 2]]]
        bands = weft.dwt(noise(16))
        policy = weft.read(__import__("conftest").SOURCE / "tests/data/ppo/policy.safetensors")
        calls = {"poisson": blend_inputs(), "dwt": {"input": noise(16)}, "idwt": {"input": bands},
                 "denoise": {"input": noise(16, 16)}, "flip": DROP, "cartpole": {}, "pong": {},
                 "ppo": {"environment": "cartpole"}, "play": {"policy": policy}}
        warnings.simplefilter("ignore")
        count = 0
        for name, usual in calls.items():
            description = describe(name)
            for keyword in [*description.inputs, *description.options, "outputs"]:
                for value in values + [huge] * (keyword in description.inputs):
                    given = {**usual, keyword: value}
                    inputs = {k: given.pop(k) for k in [*description.inputs, "outputs"] if k in given}
                    try:
                        operation = weft.Operation(name, **given)
                        operation.start(**inputs)
                        operation.step()
                    except (ValueError, TypeError):
                        count += 1
        print(count)
    """)
    assert int(done.stdout) > 3000


class DeviceArray:
    """An array on the emulated GPU, which notes the stream that it is handed over on."""

    def __init__(self, host):
        copy = weft._native.Instance("dwt", {"levels": 0, "backend": "emulated"})
        copy.start({"input": (host, {}, {})}, ["packed"], True)
        copy.step(0)
        copy.publish()
        self.array = copy.output("packed")[0]
        self.__dlpack_device__ = self.array.__dlpack_device__
        self.shape, self.stream = host.shape, None

    def __dlpack__(self, stream):
        self.stream = stream
        return self.array.__dlpack__()


def to_host(on_device):
    """Downloads an array, by a transform of no levels."""
    copy = weft._native.Instance("dwt", {"levels": 0, "backend": "emulated"})
    copy.start({"input": (on_device.__dlpack__(), {}, {})}, ["packed"], False)
    copy.step(0)
    copy.publish()
    return copy.output("packed")[0]


def test_arrays_stay_on_their_device(emulator):
    images = [noise(64, 48, dtype="float32", seed=seed) for seed in range(3)]
    given = [DeviceArray(image) for image in images]
    dwt = weft.Operation("dwt", wavelet="db2", levels=2, backend="emulated")
    results = [dwt(one) for one in given]
    assert dwt.report.metrics["bytes_to_host"] < 100
    assert dwt.report.metrics["bytes_to_device"] < 1000
    assert all(one.stream for one in given)
    del dwt, given
    gc.collect()
    for bands, image in zip(results, images):
        assert bands["dd_1"].__dlpack_device__() == (2, 0)
        assert_array_equal(
            to_host(bands["dd_1"]), weft.dwt(image, wavelet="db2", levels=2)["dd_1"]
        )
        assert_allclose(to_host(weft.idwt(bands, backend="emulated")), image, atol=1e-5)


def test_a_mask_on_a_device_is_downloaded_and_the_pictures_are_not(emulator):
    inputs = {
        port: np.float32(picture) for port, picture in blend_inputs("float32").items()
    }
    on_device = {port: DeviceArray(picture) for port, picture in inputs.items()}
    blend, report = weft.poisson(
        **on_device, backend="emulated", outputs=("output", "report")
    )
    from_host = weft.poisson(**inputs, backend="emulated", outputs="report")
    assert (
        report.metrics["bytes_to_device"]
        < from_host.metrics["bytes_to_device"] - inputs["target"].nbytes
    )
    assert_array_equal(to_host(blend), weft.poisson(**inputs))
    with pytest.raises(
        ValueError, match="a device that the backend 'omp' does not run on"
    ):
        weft.poisson(**on_device, backend="omp")
