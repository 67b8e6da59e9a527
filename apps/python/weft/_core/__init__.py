"""The parts of the package `weft` that users do not import."""
