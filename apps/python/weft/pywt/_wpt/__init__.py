"""Wavelet packets."""
