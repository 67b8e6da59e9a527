"""The stationary transforms, and multiresolution analysis."""
