"""Writes values.txt from PyWavelets and scikit-image. The stored one is from 1.9 and 0.26.

A line is an operation, the input's type and shape, flags, and after a colon the result.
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


warnings.simplefilter("ignore")
pathlib.Path(__file__).with_name("values.txt").write_text("".join(lines()))
