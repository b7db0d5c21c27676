"""Score the recommended model with fewer rows, without a variable, or with a new one.

`baseline.py` scores each such variation against the model itself, on the study's own splits.
"""
