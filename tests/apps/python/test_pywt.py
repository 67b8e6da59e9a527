"""weft.pywt against PyWavelets."""

import inspect
import pickle
import sys
import warnings

import numpy as np
import pytest
import pywt
from conftest import noise
from numpy.testing import assert_allclose, assert_array_equal

import weft.pywt

pytestmark = pytest.mark.filterwarnings("ignore:Level value")


def largest(result):
    if isinstance(result, (dict, list, tuple)):
        items = result.values() if isinstance(result, dict) else result
        return max(map(largest, items), default=1)
    return np.nanmax(np.abs(result), initial=1) if isinstance(result, np.ndarray) else 1


def assert_same(ours, theirs, scale=None):
    """The same containers, keys, shapes and types, and the same numbers but for rounding."""
    scale = scale or largest(theirs)
    assert type(ours) is type(theirs)
    if isinstance(theirs, dict):
        assert list(ours) == list(theirs)
        ours, theirs = list(ours.values()), list(theirs.values())
    if isinstance(theirs, (list, tuple)):
        assert len(ours) == len(theirs)
        for one, other in zip(ours, theirs):
            assert_same(one, other, scale)
    elif isinstance(theirs, np.ndarray):
        is_single = theirs.dtype in (np.float32, np.complex64)
        assert_allclose(
            ours, theirs, 0, scale * (2e-5 if is_single else 1e-11), strict=True
        )
    else:
        assert ours == theirs


def compare(function, *arguments, **keywords):
    """Returns PyWavelets' result, or None if both refuse."""
    try:
        theirs = getattr(pywt, function)(*arguments, **keywords)
    except ValueError:
        with pytest.raises(ValueError):
            getattr(weft.pywt, function)(*arguments, **keywords)
        return None
    assert_same(getattr(weft.pywt, function)(*arguments, **keywords), theirs)
    return theirs


@pytest.mark.parametrize("mode", pywt.Modes.modes)
def test_one_level_of_short_and_long_signals(mode):
    for wavelet in ("haar", "db4", "bior3.5", "coif5"):
        for samples in (1, 2, 3, 8, 33, 1000, 70_001):
            if bands := compare("dwt", noise(samples), wavelet, mode):
                compare("idwt", *bands, wavelet, mode)
                compare("idwt", None, bands[1], wavelet, mode)
            if bands := compare("wavedec", noise(samples), wavelet, mode, 3):
                compare("waverec", bands, wavelet, mode)
                compare("waverec", [*bands[:2], None, *bands[3:]], wavelet, mode)
            compare("pad", noise(min(samples, 9) + 1, 3), ((4, 30), (2, 1)), mode)


@pytest.mark.parametrize("seed", range(8))
def test_random_transforms(seed):
    """Their sizes lie on both sides of that from which all levels are taken at once."""
    random = np.random.default_rng(seed)
    for _ in range(30):
        ndim = random.integers(1, 7)
        longest = round(random.choice([300, 60_000]) ** (1 / ndim))
        shape = random.integers(max(1, longest // 2), longest + 2, ndim)
        dtype = random.choice(["f4", "f8", "u1", "i8", "c8", "c16", "f2", "?", ">f4"])
        data = noise(*shape, dtype=dtype)
        data = data + 1j * data[::-1] if data.dtype.kind == "c" else data
        data = data.T if random.random() < 0.3 else data
        axes = tuple(
            random.permutation(ndim)[: random.integers(1, min(ndim, 4) + 1)].tolist()
        )
        count = len(axes) if random.random() < 0.2 else 1
        wavelet = tuple(
            random.choice(["haar", "db2", "sym3", "rbio1.3"], count).tolist()
        )
        mode = tuple(random.choice(pywt.Modes.modes, count).tolist())
        level = random.choice([None, 1, 2, 3])
        if coeffs := compare("wavedecn", data, wavelet, mode, level, axes):
            compare("waverecn", coeffs, wavelet, mode, axes)
            compare("wavedecn_shapes", data.shape, wavelet, mode, level, axes)
        if bands := compare("dwtn", data, wavelet, mode, axes):
            bands.pop(random.choice(list(bands)))
            compare("idwtn", bands, wavelet, mode, axes)


def test_large_pictures_in_two_dimensions():
    for image in (
        noise(301, 203, dtype="uint8"),
        noise(1801, 1803),
        noise(5, 90, 70, dtype="f4"),
    ):
        coeffs = compare("wavedec2", image, "db4")
        compare("waverec2", coeffs, "db4")
        compare("waverec2", [*coeffs[:-1], (None, coeffs[-1][1], None)], "db4")
        compare(
            "idwt2",
            compare("dwt2", image, "sym5", "periodization"),
            "sym5",
            "periodization",
        )
    compare("dwt", noise(0, 8), "db2")
    compare("dwt2", noise(8, 8), "db2", axes=(1, 1))


def test_bands_are_dense_arrays_of_their_own():
    approximation, *levels = weft.pywt.wavedec2(noise(200, 200), "db2")
    for band in (approximation, *(band for level in levels for band in level)):
        assert band.flags.owndata and band.flags.carray


def test_nans_spread_as_in_pywavelets():
    image = noise(100, 100)
    image[50, 50] = np.nan
    compare("wavedec2", image, "db2", level=2)


def test_wavelets():
    compare("wavelist")
    compare("families", False)
    for kind in ("discrete", "continuous"):
        compare("wavelist", kind=kind)
        compare("wavelist", "coif", kind=kind)
    for name in pywt.wavelist(kind="discrete"):
        ours, theirs = weft.pywt.Wavelet(name.upper()), pywt.Wavelet(name)
        assert str(ours) == str(theirs)
        for fact in (
            "filter_bank",
            "inverse_filter_bank",
            "dec_len",
            "number",
            "family_number",
            "vanishing_moments_psi",
            "vanishing_moments_phi",
        ):
            assert getattr(ours, fact) == getattr(theirs, fact), (name, fact)
        assert_same(ours.wavefun(3), list(theirs.wavefun(3)))
    bank = [[1, 2, 3], [4, 5, 6], [7, 8, 9], [1, 0, 1]]
    own = pickle.loads(pickle.dumps(weft.pywt.Wavelet("own", bank)))
    expected = pywt.dwt(noise(9), pywt.Wavelet("own", bank))
    assert_same(weft.pywt.dwt(noise(9), own), expected)
    assert_same(weft.pywt.dwt(noise(9), pywt.Wavelet("own", bank)), expected)
    compare("qmf", [1, 2, 3, 4])
    compare("orthogonal_filter_bank", [1, 2, 3, 4])


def test_helpers():
    for part in "ad":
        compare("downcoef", part, noise(50), "db3", level=2)
        for take in (0, 7, 8):
            compare("upcoef", part, noise(5), "db3", 2, take)
    for samples in (1, 7, 64):
        compare("dwt_max_level", samples, "db4")
        compare("dwt_coeff_len", samples, 8, "periodization")
    for function, data, axes in (
        ("wavedec", noise(40), None),
        ("wavedec2", noise(30, 41), None),
        ("wavedecn", noise(20, 3, 21), (2, 0)),
    ):
        coeffs = getattr(pywt, function)(
            data, "db2", level=2, **({"axes": axes} if axes else {})
        )
        compare(
            "array_to_coeffs",
            *compare("coeffs_to_array", coeffs, np.nan, axes),
            function,
        )
        compare("unravel_coeffs", *compare("ravel_coeffs", coeffs, axes), function)
    ours, theirs = (
        module.fswavedecn(noise(20, 33), ("db2", "haar"))
        for module in (weft.pywt, pywt)
    )
    assert_same(ours.coeffs, theirs.coeffs)
    assert (ours.coeff_slices, ours.detail_keys()) == (
        theirs.coeff_slices,
        theirs.detail_keys(),
    )
    assert_same(ours[1, 2], theirs[1, 2])
    assert_same(weft.pywt.fswaverecn(ours), pywt.fswaverecn(theirs))


def test_thresholds():
    for data in (noise(50) - 0.5, noise(50, dtype="f4"), noise(50) * 1j, [0, 1, 2, -3]):
        for mode in ("soft", "hard", "garrote", "greater", "less"):
            compare("threshold", data, 0.3, mode)
            compare("threshold", data, 0.3, mode, substitute=5)
        compare("threshold", data, np.nan)
        compare("threshold_firm", data, 0.2, 0.4)
    # PyWavelets gives a NaN.
    assert_array_equal(weft.pywt.threshold([0.0, 1.0], 0), [0, 1])


def test_refusals_and_warnings():
    with pytest.raises(np.exceptions.AxisError):
        weft.pywt.dwt(noise(8), "haar", axis=1)
    for arguments in (
        ([], "haar"),
        (noise(8), "db0"),
        (noise(8), "morl"),
        (noise(8), "haar", "x"),
    ):
        compare("dwt", *arguments)
    compare("idwt", noise(3), noise(3), "db4")
    compare("idwt", noise(5), noise(6), "db2")
    compare("waverec2", [noise(9, 9), (noise(7, 7),) * 3], "haar")
    compare("wavedecn", noise(8, 8), "haar", axes=(0, 0))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        weft.pywt.wavedec(noise(8), "haar", "per", level=9)
    assert [(one.category, one.filename) for one in caught] == [
        (DeprecationWarning, __file__),
        (UserWarning, __file__),
    ]


def test_scikit_image_runs_on_it(monkeypatch):
    from skimage.restoration import denoise_wavelet, estimate_sigma

    def results():
        image = noise(120, 130, 3)
        return (
            denoise_wavelet(image, channel_axis=-1, convert2ycbcr=True, wavelet="sym4"),
            denoise_wavelet(image[..., 0], method="VisuShrink", mode="hard"),
            np.array(estimate_sigma(image, channel_axis=-1)),
        )

    expected = results()
    monkeypatch.setattr(pywt, "wavedecn", None)
    monkeypatch.setitem(sys.modules, "pywt", weft.pywt)
    assert_same(results(), expected)


def bands_of(nodes):
    return {node.path: node.data for node in nodes}


@pytest.mark.parametrize(
    "kind, shape, more",
    [
        ("WaveletPacket", (45,), {}),
        ("WaveletPacket", (29, 3), {"axis": 0, "mode": "periodization"}),
        ("WaveletPacket2D", (2, 21, 18), {}),
        ("WaveletPacketND", (12, 2, 16), {"axes": (2, 0), "mode": "periodization"}),
    ],
)
def test_packets(kind, shape, more):
    def results(module):
        tree = getattr(module, kind)(noise(*shape), "db2", **more)
        nodes = tree.get_level(2)
        found = [tree.maxlevel, bands_of(nodes), nodes[1].path_tuple]
        del tree[nodes[1].path]
        tree[nodes[2].path] = 2 * nodes[2].data
        if module is weft.pywt:  # PyWavelets' pickles keep only the root.
            tree = pickle.loads(pickle.dumps(tree))
        found += [bands_of(tree.get_leaf_nodes()), tree.reconstruct()]
        for walk in (tree.walk, tree.walk_depth):
            walk(
                lambda node: found.append(node.path) or node.level < 2, decompose=False
            )
        if kind != "WaveletPacketND":
            by_frequency = np.array(tree.get_level(2, "freq"), object)
            found.append(np.vectorize(lambda node: node.path)(by_frequency).tolist())
        return found

    assert_same(results(weft.pywt), results(pywt))


def test_a_packet_tree_that_starts_empty():
    full = weft.pywt.WaveletPacket(noise(16), "haar")
    tree = weft.pywt.WaveletPacket(None, "haar")
    for path in ("aa", "ad", "d"):
        tree[path] = full[path]
    assert tree.maxlevel == 4
    assert_allclose(tree.reconstruct(update=False), full.data)
    assert tree.is_empty
    del tree["ad"]
    for path, error in (("ad", TypeError), ("x", ValueError), ("aaaaa", IndexError)):
        with pytest.raises(error):
            tree[path]


@pytest.mark.filterwarnings("ignore:norm=True")
@pytest.mark.parametrize("trim_approx, norm", [(False, False), (True, True)])
def test_stationary_transforms(trim_approx, norm):
    own = pywt.Wavelet("own", [[1, 2, 3], [4, 5, 6], [7, 8, 9], [1, 0, 1]])
    for suffix, data, wavelet, where in (
        ("", noise(24), "coif2", {}),
        ("", noise(8, 3, dtype="u1"), own, {"axis": 0}),
        ("2", noise(40, 48, dtype="f4"), "bior2.2", {}),
        ("2", noise(8, 16) * (1 + 2j), ("db2", "haar"), {"axes": (1, 0)}),
        ("n", noise(8, 3, 16, dtype="f4"), (own, "db2"), {"axes": (2, 0)}),
        ("n", noise(8, 1, 2, 1, 1, 1, 2), "db2", {"axes": (0,)}),
    ):
        options = {"trim_approx": trim_approx, "norm": norm, **where}
        compare(f"swt{suffix}", data, wavelet, 1, 2, **options)
        coeffs = compare(f"swt{suffix}", data, wavelet, 2, **options)
        compare(f"iswt{suffix}", coeffs, wavelet, norm=norm, **where)


def test_limits_of_stationary_transforms():
    compare("swt_max_level", 48)
    for level in (None, 0, 3):
        compare("swt", noise(12), "haar", level)
    compare("swt", [1, np.nan, 2, 3, 4, 5], "haar")
    compare("swtn", noise(4, 4), "haar", 0, trim_approx=True)
    compare("swtn", noise(4, 4), "haar", 1, axes=(0, -2))
    compare("swt2", noise(4, 4), "morl", 1)
    compare("iswt", [noise(6)] * 3, "haar")
    compare("iswtn", [noise(4, 4), {"dd": noise(4, 4)}], "haar")


def test_multiresolution():
    for suffix, shape in (("", (3, 24)), ("2", (8, 12)), ("n", (4, 4, 6))):
        parts = compare(f"mra{suffix}", noise(*shape), "db2")
        assert_allclose(getattr(weft.pywt, f"imra{suffix}")(parts), noise(*shape))
        odd = noise(*(side + 1 for side in shape), dtype="f4")
        for mode in ("periodization", "symmetric"):
            compare(f"mra{suffix}", odd, "db2", 2, transform=f"dwt{suffix}", mode=mode)
    compare("mra", noise(8), "haar", mode="zero")


def test_demo_signals():
    assert weft.pywt.data.demo_signal("list") == pywt.data.demo_signal("list")
    for name in pywt.data.demo_signal("list"):
        n = None if name in ("Gabor", "sineoneoverx") else 64
        ours = weft.pywt.data.demo_signal(name.upper(), n)
        assert_same(ours, pywt.data.demo_signal(name, n))
    with pytest.raises(ValueError):
        weft.pywt.data.demo_signal("Doppler")
    with pytest.raises(NotImplementedError, match="sample data"):
        weft.pywt.data.camera()


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_continuous_wavelets():
    for name in (*pywt.wavelist(kind="continuous"), "cmor1.1-0.3", "FBSP3-1.5-1.2"):
        ours, theirs = weft.pywt.ContinuousWavelet(name), pywt.ContinuousWavelet(name)
        assert str(ours) == str(theirs)
        for fact in dir(theirs):
            if fact[0] != "_" and fact != "wavefun":
                assert getattr(ours, fact) == getattr(theirs, fact), (name, fact)
        assert_same(ours.wavefun(6), theirs.wavefun(6))
    for name in ("gaus9", "db1", "cmor1", "cmorB-C", "fbsp1.5-1-1"):
        compare("ContinuousWavelet", name)
    for name in ("db2", "bior2.2", "morl", "cgau3", "cmor1.5-0.9"):
        compare("integrate_wavelet", name, 4)
        compare("scale2frequency", name, np.array([1, 2.5]))
        compare("frequency2scale", name, np.array([0.1]), 10)


def test_continuous_transform():
    for data, wavelet, more in (
        (noise(300), "morl", {"sampling_period": 0.1}),
        (noise(100, dtype="f4"), "cmor1.5-1.0", {"method": "fft"}),
        (noise(50, 3, dtype="u1"), "gaus3", {"axis": 0, "precision": 8}),
        (noise(2, 1, 1, 40, 1, 2) * (1 + 2j), "shan1.5-1.0", {"axis": 3}),
        (noise(0, 8), "cgau1", {}),
    ):
        compare("cwt", data, [1, 2.5, 40], wavelet, **more)
    for scales in (3, [], [0], [0.01]):
        compare("cwt", noise(20), scales, "mexh")
    compare("cwt", noise(20), 1, "mexh", method="other")


def test_continuous_wavelets_that_were_changed():
    ours, theirs = (one.ContinuousWavelet("fbsp2-1-1") for one in (weft.pywt, pywt))
    for wavelet in (ours, theirs):
        wavelet.lower_bound, wavelet.upper_bound, wavelet.fbsp_order = -4.1, 7, 3
        wavelet.center_frequency, wavelet.bandwidth_frequency = 0.7, 1.3
    expected = pywt.cwt(noise(60), [2, 5], theirs)
    for wavelet in (ours, pickle.loads(pickle.dumps(ours)), theirs):
        assert_same(weft.pywt.cwt(noise(60), [2, 5], wavelet), expected)


def test_every_public_name_exists_with_its_arguments():
    def public(thing):
        return [name for name in dir(thing) if not name.startswith("_")]

    def parameters(function):
        found = inspect.signature(function).parameters.values()
        return [(one.name, one.kind, one.default) for one in found]

    assert sorted(weft.pywt.__all__) == sorted(pywt.__all__)
    for name in public(pywt):
        ours, theirs = getattr(weft.pywt, name), getattr(pywt, name)
        if inspect.isfunction(theirs):
            assert parameters(ours) == parameters(theirs), name
        elif name in ("data", "version") or "Node" in name or "Packet" in name:
            assert {*public(theirs)} <= {*public(ours)}, name
    assert {*public(pywt.Wavelet)} <= {*public(weft.pywt.Wavelet("haar"))}
    with pytest.warns(DeprecationWarning, match="central_frequency"):
        assert weft.pywt.centrfrq("morl") == 0.8125
