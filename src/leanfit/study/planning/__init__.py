"""Settle, before the first fit, what the options come to and what the study will cost.

`resolve.py` turns options into settings. It asks `effort.py` how many repeats are affordable, and
`memory.py` whether the study fits.
"""
