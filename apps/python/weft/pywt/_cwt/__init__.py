"""The continuous transform and its wavelets."""
