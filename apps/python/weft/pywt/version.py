"""The version of PyWavelets whose interface this is. Weft's own is weft.__version__."""

version = short_version = full_version = "1.9.0"
git_revision = ""
release = True
