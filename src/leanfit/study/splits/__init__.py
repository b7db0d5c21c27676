"""Splits say which rows each model is trained on, and which rows test it.

`pairs.py` has the plain records, `Split` and `Splits`. `nested.py` makes a study's outer and inner
splits, and is the place to start. It deals its own folds by `units.py`, which keeps groups whole,
or by `periods.py` for rows in time. `given.py` takes the user's own splitter. `hindsight.py` hides
from a forecast the events that came after its test rows began.
"""
