"""What the samples of a wavelet, discrete or continuous, say of it. `precision` is wavefun()'s level."""

from __future__ import annotations

from typing import Any

import numpy as np

from weft._core import messages
from weft._core.arrays import Array
from weft.pywt._cwt.wavelets import DiscreteContinuousWavelet


def sampled(wavelet: Any, precision: int) -> tuple[list[Array], Array]:
    """psi, or that of analysis and that of synthesis, and then their grid."""
    if isinstance(wavelet, str):
        wavelet = DiscreteContinuousWavelet(wavelet)
    *functions, x = wavelet.wavefun(precision)
    return functions[1::2] or functions, x


def integrate_wavelet(wavelet: Any, precision: int = 8) -> tuple[Array, ...]:
    """The running integral of psi, and its grid. A biorthogonal wavelet gives two integrals."""
    if isinstance(wavelet, (list, tuple)):
        messages.warn(
            "giving (psi, x) in place of a wavelet is deprecated", DeprecationWarning
        )
        *functions, x = map(np.asarray, wavelet)
    else:
        functions, x = sampled(wavelet, precision)
    return *(np.cumsum(psi) * (x[1] - x[0]) for psi in functions), x


def central_frequency(wavelet: Any, precision: int = 8) -> Any:
    """Where the spectrum of psi has its peak, in cycles for each unit of x."""
    (psi, *_), x = sampled(wavelet, precision)
    peak = 1 + np.abs(np.fft.fft(psi)[1:]).argmax()
    return min(peak, len(psi) - peak) / np.float64(x[-1] - x[0])


def scale2frequency(wavelet: Any, scale: Any, precision: int = 8) -> Any:
    """The frequency at each scale, in cycles for each sample."""
    return central_frequency(wavelet, precision) / scale


def frequency2scale(wavelet: Any, freq: Any, precision: int = 8) -> Any:
    """The inverse of scale2frequency()."""
    return central_frequency(wavelet, precision) / freq
