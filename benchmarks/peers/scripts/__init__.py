"""Scripts that run in a peer's own environment, which has neither leanfit nor this package.

They run from this folder, and so import each other by their bare names.
"""
