"""The version. It stands alone so that the build can read it, and any module import it."""

__version__ = "0.3.0"
