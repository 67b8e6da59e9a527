"""Continuous wavelets. Their formulas are those of Weft's operation `cwt`."""

from __future__ import annotations

import operator
import re
from typing import Any

import numpy as np

from weft._core import messages
from weft._core.arrays import Array
from weft._native import sample_wavelet
from weft.pywt._wavelets import FAMILIES, Wavelet, is_continuous, table_of

# Each wavelet is sampled this far on either side of 0.
REACH = {"gaus": 5, "cgau": 5, "mexh": 8, "morl": 8, "cmor": 8, "shan": 20, "fbsp": 20}

# The attributes that the numbers in a name set, in order, with the values for a name without any.
PARAMETERS: dict[str, dict[str, float]] = {
    "cmor": {"bandwidth_frequency": 1.0, "center_frequency": 0.5},
    "shan": {"bandwidth_frequency": 0.5, "center_frequency": 1.0},
    "fbsp": {"fbsp_order": 2, "bandwidth_frequency": 1.0, "center_frequency": 0.5},
}
SINGLE_PRECISION = (
    "lower_bound",
    "upper_bound",
    "bandwidth_frequency",
    "center_frequency",
)


def name_with(family: str, numbers: Any) -> str:
    return family + "-".join(str(np.float32(number)) for number in numbers)


def parameters_in(name: str) -> dict[str, float]:
    family, words = name[:4], name[4:].split("-")
    usual = PARAMETERS[family]
    form = f"{family}{'-'.join(usual)}, as in {name_with(family, usual.values())}"
    if name == family:
        messages.warn(
            f"a name without numbers is deprecated; give {form}", FutureWarning
        )
        return usual
    are_numbers = all(re.fullmatch(r"\d+\.?\d*|\.\d+", word) for word in words)
    if len(words) != len(usual) or not are_numbers:
        raise ValueError(f"the name '{name}' must have the form {form}")
    numbers = dict(zip(usual, map(float, words)))
    if numbers.get("fbsp_order", 0) % 1:
        raise ValueError(f"the order in '{name}' must be a whole number")
    return numbers


class ContinuousWavelet:
    """A wavelet for cwt(), by a name such as morl, gaus2, cmor1.5-1.0 or fbsp2-1.0-0.5.

    Its bounds, its frequencies and `fbsp_order` can be set. `dtype` is that of its samples.
    """

    lower_bound: float
    upper_bound: float
    bandwidth_frequency: float | None = None
    center_frequency: float | None = None
    fbsp_order: int | None = None

    def __init__(self, name: str = "", dtype: Any = np.float64) -> None:
        self.name, self.dt = name.lower(), dtype
        if not is_continuous(self.name):
            raise ValueError(f"Invalid continuous wavelet name '{name}'.")
        if np.dtype(dtype) not in (np.float32, np.float64):
            raise ValueError(f"dtype must be float32 or float64, not {np.dtype(dtype)}")
        family = self.short_family_name = self.name[:4]
        self.family_name = FAMILIES[family].name
        self.orthogonal = self.biorthogonal = False
        self.complex_cwt = family == "cgau" or family in PARAMETERS
        self.lower_bound, self.upper_bound = -REACH[family], REACH[family]
        if family in PARAMETERS:
            self.number, self.symmetry = 0, "asymmetric"
            for attribute, value in parameters_in(self.name).items():
                setattr(self, attribute, value)
        else:
            self.number = int(self.name[4:] or 0)
            self.symmetry = "anti-symmetric" if self.number % 2 else "symmetric"
        self.family_number = self.number

    def __setattr__(self, attribute: str, value: Any) -> None:
        """PyWavelets keeps these numbers in float32, and its results show that."""
        if attribute in SINGLE_PRECISION:
            value = float(np.float32(value))
        super().__setattr__(
            attribute, int(value) if attribute == "fbsp_order" else value
        )

    @property
    def _formula(self) -> str:
        """The name that has its present parameters."""
        family = self.short_family_name
        if family not in PARAMETERS:
            return self.name
        return name_with(family, (getattr(self, one) for one in PARAMETERS[family]))

    def wavefun(self, level: int = 8, length: int | None = None) -> list[Array]:
        """[psi, x] at 2**level points between the bounds, or at `length` points."""
        points = operator.index(2**level if length is None else length)
        if points < 1:
            raise ValueError(f"there must be at least 1 point, not {points}")
        x = np.linspace(self.lower_bound, self.upper_bound, points, dtype=self.dt)
        psi = np.empty(points, np.complex128)
        sample_wavelet(self._formula, x.astype(np.float64), psi)
        if self.complex_cwt:
            return [psi.astype(np.result_type(x, np.complex64)), x]
        return [psi.real.astype(x.dtype), x]

    def __str__(self) -> str:
        facts = {
            "Family name": self.family_name,
            "Short name": self.short_family_name,
            "Symmetry": self.symmetry,
            "DWT": False,
            "CWT": True,
            "Complex CWT": self.complex_cwt,
        }
        return table_of(f"ContinuousWavelet {self.name}", facts)

    def __repr__(self) -> str:
        return f"pywt.ContinuousWavelet(name={self.name!r})"


def DiscreteContinuousWavelet(
    name: str = "", filter_bank: Any = None
) -> Wavelet | ContinuousWavelet:
    """Whichever kind of wavelet has that name."""
    if filter_bank is None and is_continuous(name.lower()):
        return ContinuousWavelet(name)
    return Wavelet(name, filter_bank)


def as_continuous(wavelet: Any) -> ContinuousWavelet:
    if isinstance(wavelet, ContinuousWavelet):
        return wavelet
    if not hasattr(wavelet, "complex_cwt"):
        return ContinuousWavelet(str(getattr(wavelet, "name", wavelet)))
    own = ContinuousWavelet(wavelet.name, wavelet.dt)  # From one of PyWavelets' own.
    parameters = PARAMETERS.get(own.short_family_name, {})
    for attribute in ("lower_bound", "upper_bound", *parameters):
        setattr(own, attribute, getattr(wavelet, attribute))
    return own
