"""Writes values.txt and bands.txt from PyWavelets 1.9 and scikit-image 0.26.

A line is an operation, the input's type and shape, flags, and after a colon the result. In bands.txt
the type is left out, and the result has each band's name before its numbers.
"""

import math
import pathlib
import warnings

import numpy as np
import pywt
from skimage.restoration import cycle_spin, denoise_wavelet


def signal(shape, dtype="float64"):
    i = np.arange(math.prod(shape))
    return ((7 * i * i + 3 * i) % 23 + i // 16 % 2 * 100).reshape(shape).astype(dtype)


def line(operation, x, flags, result):
    shape = ",".join(map(str, x.shape))
    numbers = " ".join(f"{value:.13g}" for value in result.ravel())
    return f"{operation} {x.dtype} {shape} {flags} : {numbers}\n"


def dwt(shape, wavelet, mode, levels=None, axes=None):
    x = signal(shape)
    flags = f"wavelet={wavelet} mode={mode}" + (f" levels={levels}" if levels else "")
    flags += f" axes={','.join(map(str, axes))}" if axes else ""
    bands = pywt.wavedecn(x, wavelet, mode, levels, axes)
    return line("dwt", x, flags, pywt.coeffs_to_array(bands, axes=axes)[0])


def lines():
    for wavelet in pywt.wavelist(kind="discrete"):
        yield dwt([5], wavelet, "periodization", 1)
    for mode in pywt.Modes.modes:
        yield dwt([3, 4], "db3", mode, 1)
    yield dwt([30], "db2", "symmetric")
    yield dwt([5, 6], "db2", "symmetric", 2, [1, 0])
    yield dwt([3, 2, 4], "haar", "zero", 1)

    x = signal([100])
    yield line("denoise", x, "", denoise_wavelet(x))
    x = signal([8, 9], "uint8")
    yield line("denoise", x, "", 255 * denoise_wavelet(x))
    yield line("denoise", x, "sigma=9", 255 * denoise_wavelet(x, sigma=9))
    x = signal([7, 10])
    visu = denoise_wavelet(x, wavelet="db2", method="VisuShrink", mode="hard")
    yield line("denoise", x, "wavelet=db2 method=visu threshold=hard", visu)
    yield line("denoise", x, "shifts=2", cycle_spin(x, denoise_wavelet, 2, workers=1))
    x = signal([5, 6, 3])
    yield line("denoise", x, "axes=0,1", denoise_wavelet(x, channel_axis=-1))


def named(operation, x, flags, bands):
    texts = (
        f"{name} " + " ".join(f"{v:.13g}" for v in band.ravel()) for name, band in bands
    )
    return f"{operation} {','.join(map(str, x.shape))} {flags} : {' '.join(texts)}\n"


def pyramid(levels):
    """The bands of a list that has an approximation, and then a dict for each level."""
    depth = len(levels) - 1
    yield f"{'a' * len(next(iter(levels[1])))}_{depth}", levels[0]
    for i, details in enumerate(levels[1:]):
        yield from ((f"{key}_{depth - i}", band) for key, band in details.items())


def lines_of_bands():
    x = signal([16])
    (a3, d3), (a2, d2) = pywt.swt(x, "sym4", 2, start_level=1)
    bands = {"a_3": a3, "d_3": d3, "d_2": d2, "a_2": a2}
    yield named("swt", x, "wavelet=sym4 levels=2 start-level=1", bands.items())
    for order, short in (("natural", "natural"), ("frequency", "freq")):
        nodes = pywt.WaveletPacket(x, "db2", maxlevel=3).get_level(3, short)
        flags = f"wavelet=db2 levels=3 order={order}"
        yield named("wpt", x, flags, ((node.path, node.data) for node in nodes))

    for wavelet in ("morl", "cmor1.5-0.9", "gaus3", "fbsp2-1.0-0.5"):
        rows, frequencies = pywt.cwt(x, [1.5, 4], wavelet)
        parts = rows.view(float)
        flags = f"wavelet={wavelet} scales=1.5,4 method=pywt"
        yield named(
            "cwt", x, flags, [("coefficients", parts), ("frequencies", frequencies)]
        )

    x = signal([4, 4])
    bands = pywt.swtn(
        x, ("db2", "bior1.3"), 2, axes=(1, 0), trim_approx=True, norm=True
    )
    flags = "wavelets=db2,bior1.3 levels=2 axes=1,0 trim-approx=true norm=true"
    yield named("swt", x, flags, pyramid(bands))
    yield named("mra", x, "wavelet=db2 levels=2", pyramid(pywt.mran(x, "db2", 2)))
    tree = pywt.WaveletPacket2D(x, "db2", "periodization", maxlevel=2)
    by_frequency = [node for row in tree.get_level(2, "freq") for node in row]
    for order, nodes in (("natural", tree.get_level(2)), ("frequency", by_frequency)):
        flags = f"wavelet=db2 mode=periodization levels=2 order={order}"
        yield named("wpt", x, flags, ((node.path, node.data) for node in nodes))

    x = signal([3, 5])
    bands = pywt.mran(x, "bior2.2", 1, transform="dwtn", mode="reflect")
    yield named(
        "mra", x, "wavelet=bior2.2 levels=1 transform=dwt mode=reflect", pyramid(bands)
    )
    result = pywt.fswavedecn(x, ("haar", "db2"), "zero", (1, 2))
    rows, columns = enumerate(["a1", "d1"]), list(enumerate(["a2", "d2", "d1"]))
    bands = ((f"{r}_{c}", result[i, j]) for i, r in rows for j, c in columns)
    yield named("fsdwt", x, "wavelets=haar,db2 mode=zero depths=1,2", bands)
    bands = pywt.wavedecn(x, ("db2", "haar"), ("smooth", "periodization"), 2, (1, 0))
    flags = "wavelets=db2,haar modes=smooth,periodization levels=2 axes=1,0"
    yield named("dwt", x, flags, pyramid(bands))

    x = signal([2, 2, 4])
    nodes = pywt.WaveletPacketND(x, "haar", "zero").get_level(1)
    flags = "mode=zero levels=1 axes=0,1,2"
    yield named("wpt", x, flags, ((node.path, node.data) for node in nodes))


warnings.simplefilter("ignore")
pathlib.Path(__file__).with_name("values.txt").write_text("".join(lines()))
pathlib.Path(__file__).with_name("bands.txt").write_text("".join(lines_of_bands()))
