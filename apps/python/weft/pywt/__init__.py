"""PyWavelets' interface, with Weft's kernels behind them.

import weft.pywt as pywt
"""

from weft.pywt import data
from weft.pywt import version as version
from weft.pywt._coefficients import (
    array_to_coeffs,
    coeffs_to_array,
    ravel_coeffs,
    unravel_coeffs,
)
from weft.pywt._cwt.transform import cwt
from weft.pywt._cwt.wavelets import ContinuousWavelet, DiscreteContinuousWavelet
from weft.pywt._deprecated import centrfrq, intwave, orthfilt, scal2frq
from weft.pywt._cwt.frequencies import (
    central_frequency,
    frequency2scale,
    integrate_wavelet,
    scale2frequency,
)
from weft.pywt._modes import Modes, pad
from weft.pywt._multilevel import (
    wavedec,
    wavedec2,
    wavedecn,
    waverec,
    waverec2,
    waverecn,
)
from weft.pywt._swt.multiresolution import imra, imra2, imran, mra, mra2, mran
from weft.pywt._wpt.nodes import BaseNode, Node, Node2D, NodeND
from weft.pywt._wpt.trees import WaveletPacket, WaveletPacket2D, WaveletPacketND
from weft.pywt._separable import FswavedecnResult, fswavedecn, fswaverecn
from weft.pywt._single_level import (
    downcoef,
    dwt,
    dwt2,
    dwtn,
    idwt,
    idwt2,
    idwtn,
    upcoef,
)
from weft.pywt._sizes import (
    dwt_coeff_len,
    dwt_max_level,
    dwtn_max_level,
    wavedecn_shapes,
    wavedecn_size,
)
from weft.pywt._swt.transforms import iswt, iswt2, iswtn, swt, swt2, swt_max_level, swtn
from weft.pywt._thresholds import threshold, threshold_firm
from weft.pywt._wavelets import (
    Wavelet,
    families,
    orthogonal_filter_bank,
    qmf,
    wavelist,
)

__version__ = version.version
__all__ = [
    "BaseNode",
    "ContinuousWavelet",
    "DiscreteContinuousWavelet",
    "FswavedecnResult",
    "Modes",
    "Node",
    "Node2D",
    "NodeND",
    "Wavelet",
    "WaveletPacket",
    "WaveletPacket2D",
    "WaveletPacketND",
    "array_to_coeffs",
    "central_frequency",
    "centrfrq",
    "coeffs_to_array",
    "cwt",
    "data",
    "downcoef",
    "dwt",
    "dwt2",
    "dwt_coeff_len",
    "dwt_max_level",
    "dwtn",
    "dwtn_max_level",
    "families",
    "frequency2scale",
    "fswavedecn",
    "fswaverecn",
    "idwt",
    "idwt2",
    "idwtn",
    "imra",
    "imra2",
    "imran",
    "integrate_wavelet",
    "intwave",
    "iswt",
    "iswt2",
    "iswtn",
    "mra",
    "mra2",
    "mran",
    "orthfilt",
    "orthogonal_filter_bank",
    "pad",
    "qmf",
    "ravel_coeffs",
    "scal2frq",
    "scale2frequency",
    "swt",
    "swt2",
    "swt_max_level",
    "swtn",
    "threshold",
    "threshold_firm",
    "unravel_coeffs",
    "upcoef",
    "wavedec",
    "wavedec2",
    "wavedecn",
    "wavedecn_shapes",
    "wavedecn_size",
    "wavelist",
    "waverec",
    "waverec2",
    "waverecn",
]


def test(*args: object, **kwargs: object) -> None:
    raise NotImplementedError("Weft does not include PyWavelets' tests")
