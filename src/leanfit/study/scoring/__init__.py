"""Predictions become scores, intervals and tests. Nothing here chooses a model.

Start at `scorer.py`, which bootstraps every metric. `optimism.py` widens its intervals for the
final model, `sites.py` scores within sites and periods, and `subgroups.py` forms the user's
subgroups. `slope_test.py`, helped by `serial.py`, tests for any signal at all. `comparison.py` and
`proportional_hazards.py` are further checks, which a validation on new rows uses too. `coarse.py`
rounds and merges what is shown, so that it gives no row away. `levelling.py` refits a model's
intercept in each group or batch, so that only differences within one count.
"""
