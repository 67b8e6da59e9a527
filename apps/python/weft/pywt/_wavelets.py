"""Wavelets by name, and their filters."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from weft import _native
from weft._core import messages
from weft._core.arrays import Array
from weft.pywt._kernels import upsample


class Family(NamedTuple):
    name: str
    symmetry: str
    continuous_names: Sequence[str] = ()


FAMILIES = {
    "haar": Family("Haar", "asymmetric"),
    "db": Family("Daubechies", "asymmetric"),
    "sym": Family("Symlets", "near symmetric"),
    "coif": Family("Coiflets", "near symmetric"),
    "bior": Family("Biorthogonal", "symmetric"),
    "rbio": Family("Reverse biorthogonal", "symmetric"),
    "dmey": Family("Discrete Meyer (FIR Approximation)", "symmetric"),
    "gaus": Family("Gaussian", "", [f"gaus{n}" for n in range(1, 9)]),
    "mexh": Family("Mexican hat wavelet", "", ["mexh"]),
    "morl": Family("Morlet wavelet", "", ["morl"]),
    "cgau": Family("Complex Gaussian wavelets", "", [f"cgau{n}" for n in range(1, 9)]),
    "shan": Family("Shannon wavelets", "", ["shan"]),
    "fbsp": Family("Frequency B-Spline wavelets", "", ["fbsp"]),
    "cmor": Family("Complex Morlet wavelets", "", ["cmor"]),
}


def split_name(name: str) -> tuple[str, list[int]]:
    """`bior2.4` is the family `bior` and the orders 2 and 4."""
    family = re.split(r"\d", name)[0]
    return family, [int(order) for order in re.findall(r"\d+", name)]


def is_continuous(name: str) -> bool:
    with_parameters = re.fullmatch(r"(shan|fbsp|cmor)[\d.][\d.-]*", name)
    family = FAMILIES.get(split_name(name)[0])
    return bool(with_parameters or (family and name in family.continuous_names))


def families(short: bool = True) -> list[str]:
    """The names of the wavelet families."""
    return list(FAMILIES) if short else [family.name for family in FAMILIES.values()]


def wavelist(family: str | None = None, kind: str = "all") -> list[str]:
    """The names of a family's wavelets, or of all that are `discrete` or `continuous`."""
    if kind not in ("all", "continuous", "discrete"):
        raise ValueError(f"kind must be all, continuous or discrete, not '{kind}'")
    if family is not None and family not in FAMILIES:
        raise ValueError(f"Invalid short family name '{family}'.")
    names = []
    if family is not None or kind != "continuous":
        names += _native.wavelet_names()
    if family is not None or kind != "discrete":
        names += [name for one in FAMILIES.values() for name in one.continuous_names]
    return sorted(
        (name for name in names if family in (None, split_name(name)[0])),
        key=split_name,
    )


@functools.cache
def named_filters(name: str) -> bytes:
    """The four filters as float64, one after the other, as the kernels take them."""
    name = name.lower()
    if is_continuous(name):
        raise ValueError(
            f"The `Wavelet` class and the discrete transforms cannot take '{name}', which is"
            " continuous; wavelist(kind='discrete') lists those that they can"
        )
    if name not in _native.wavelet_names():
        raise ValueError(f"Invalid wavelet name '{name}'.")
    return _native.wavelet_filters(name)


def filters_of(wavelet: Any) -> bytes:
    if isinstance(wavelet, str):
        return named_filters(wavelet)
    if isinstance(wavelet, Wavelet):
        return wavelet._filters
    if hasattr(wavelet, "complex_cwt"):
        return named_filters(wavelet.name)  # Raises.
    if hasattr(wavelet, "filter_bank"):  # Such as a Wavelet of PyWavelets' own.
        return own_filters(wavelet)
    raise TypeError(f"a wavelet is a name or a Wavelet, not {type(wavelet).__name__}")


def own_filters(bank: Any) -> bytes:
    bank = getattr(bank, "filter_bank", bank)
    filters = [np.asarray(one, np.float64) for one in bank]
    if (
        len(filters) != 4
        or len({one.shape for one in filters}) != 1
        or filters[0].ndim != 1
    ):
        raise ValueError("a filter bank is four filters of one length")
    if len(filters[0]) == 0:
        raise ValueError("a filter cannot be empty")
    return np.pad(filters, [(0, 0), (0, len(filters[0]) % 2)]).tobytes()


def table_of(title: str, facts: dict[str, Any]) -> str:
    lines = (f"\n  {label + ':':<16}{value}" for label, value in facts.items())
    return title + "".join(lines)


class Wavelet:
    """A published wavelet by its name, or one with a `filter_bank` of your own.

    That is (dec_lo, dec_hi, rec_lo, rec_hi), or an object that has them as `filter_bank`.
    """

    def __init__(self, name: str = "", filter_bank: Any = None) -> None:
        self.vanishing_moments_psi: int | None = 0
        self.vanishing_moments_phi: int | None = 0
        self.number = self.family_number = 0
        if filter_bank is not None:
            self.name, self._filters = name, own_filters(filter_bank)
            self.family_name = self.short_family_name = ""
            self.symmetry = "unknown"
            self.orthogonal = self.biorthogonal = False
            return
        if not isinstance(name, str) or not name:
            raise TypeError("a Wavelet needs a name or a filter bank")
        self.name, self._filters = name.lower(), named_filters(name)
        family, orders = split_name(self.name)
        self.short_family_name = family
        self.family_name, self.symmetry, _ = FAMILIES[family]
        self.orthogonal, self.biorthogonal = len(orders) < 2, True
        self.number = self.family_number = int("".join(map(str, orders)) or 0)
        if family == "dmey":
            self.vanishing_moments_psi = self.vanishing_moments_phi = None
        elif family == "coif":
            self.vanishing_moments_psi = 2 * self.number
            self.vanishing_moments_phi = 2 * self.number - 1
        else:
            self.vanishing_moments_psi = orders[0] if orders else 1
            self.vanishing_moments_phi = 0 if self.orthogonal else orders[1]

    @property
    def filter_bank(self) -> tuple[list[float], ...]:
        return tuple(np.frombuffer(self._filters).reshape(4, -1).tolist())

    @property
    def inverse_filter_bank(self) -> tuple[list[float], ...]:
        """The filters of synthesis, reversed, in the place of those of analysis, and so on."""
        dec_lo, dec_hi, rec_lo, rec_hi = self.filter_bank
        return rec_lo[::-1], rec_hi[::-1], dec_lo[::-1], dec_hi[::-1]

    def get_filters_coeffs(self) -> tuple[list[float], ...]:
        messages.warn("use filter_bank instead", DeprecationWarning)
        return self.filter_bank

    def get_reverse_filters_coeffs(self) -> tuple[list[float], ...]:
        messages.warn("use inverse_filter_bank instead", DeprecationWarning)
        return self.inverse_filter_bank

    @property
    def dec_lo(self) -> list[float]:
        return self.filter_bank[0]

    @property
    def dec_hi(self) -> list[float]:
        return self.filter_bank[1]

    @property
    def rec_lo(self) -> list[float]:
        return self.filter_bank[2]

    @property
    def rec_hi(self) -> list[float]:
        return self.filter_bank[3]

    def __len__(self) -> int:
        return len(self._filters) // 32

    dec_len = rec_len = property(__len__)

    def wavefun(self, level: int = 8) -> list[Array]:
        """The scaling and wavelet functions after `level` refinements, and then their grid.

        It gives [phi, psi, x] for an orthogonal wavelet, and else [phi_d, psi_d, phi_r, psi_r, x].
        """
        if level < 1:
            raise ValueError(f"level must be at least 1, not {level}")
        banks, sign = [self._filters], 1
        if not self.orthogonal:
            banks.insert(0, own_filters(self.inverse_filter_bank))
            if self.biorthogonal and (self.vanishing_moments_psi or 0) % 4 != 1:
                sign = -1
        peak = np.array([math.sqrt(2) ** level])
        functions = [
            upsample(peak * (sign if is_detail else 1), filters, is_detail, level)
            for filters in banks
            for is_detail in (False, True)
        ]
        samples = len(functions[0])
        points = max((len(self) - 1) * 2**level + self.orthogonal, samples + 2)
        padded = [np.pad(one, (1, points - samples - 1)) for one in functions]
        return [*padded, np.arange(points) / 2**level]

    def __str__(self) -> str:
        facts = {
            "Family name": self.family_name,
            "Short name": self.short_family_name,
            "Filters length": len(self),
            "Orthogonal": self.orthogonal,
            "Biorthogonal": self.biorthogonal,
            "Symmetry": self.symmetry,
            "DWT": True,
            "CWT": False,
        }
        return table_of(f"Wavelet {self.name}", facts)

    def __repr__(self) -> str:
        return f"pywt.Wavelet(name={self.name!r}, filter_bank={self.filter_bank})"


def is_published(wavelet: Wavelet) -> bool:
    """Whether its name alone gives its filters."""
    return bool(wavelet.family_name) and wavelet._filters == named_filters(wavelet.name)


def as_wavelet(wavelet: Any) -> Wavelet:
    if isinstance(wavelet, Wavelet):
        return wavelet
    if isinstance(wavelet, str):
        return Wavelet(wavelet)
    if not hasattr(wavelet, "filter_bank"):
        filters_of(wavelet)  # Raises.
    own = Wavelet(getattr(wavelet, "name", ""), wavelet)
    own.orthogonal = getattr(wavelet, "orthogonal", False)
    return own


def qmf(filt: Any) -> Array:
    """The quadrature mirror filter: reversed, and with every other sign changed."""
    mirrored = np.array(filt)[::-1]
    mirrored[1::2] = -mirrored[1::2]
    return mirrored


def orthogonal_filter_bank(scaling_filter: Any) -> tuple[Array, Array, Array, Array]:
    """(dec_lo, dec_hi, rec_lo, rec_hi) from a scaling filter of even length."""
    taps = np.asarray(scaling_filter, np.float64)
    if len(taps) % 2:
        raise ValueError("the scaling filter must have an even length")
    rec_lo = math.sqrt(2) * taps / taps.sum()
    rec_hi = qmf(rec_lo)
    return rec_lo[::-1], rec_hi[::-1], rec_lo, rec_hi
