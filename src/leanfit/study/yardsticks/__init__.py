"""The yardsticks that the chosen model is compared with, on the study's own rows.

`reference.py` fits gradient boosting, `permutations.py` repeats the selection on shuffled outcomes,
and `cards.py` sets a card of points beside an ordinary model of its size.
"""
