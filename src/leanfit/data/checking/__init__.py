"""The data check: what each column is, and how the rows are related.

`kinds.py` gives each column a type, and is the place to start. `variables.py` then sets aside those
that cannot predict, and `column_findings.py` words what was seen. The rest guards against leaks:

- `groups.py` keeps related rows on one side of every split. It finds them by their IDs (`keys.py`),
  by other labels (`units.py`), or as copies (`duplicates.py`, `near_copies.py`).
- `order.py` makes the splits follow time, where the rows are a series (`series.py`).
- `follow_up.py` asks about a time of follow-up among the predictors.

`likeness.py` measures how alike rows are, for both groups and order. The rules are heuristics, so
run the `check` benchmark after changing one: it counts both needless decisions and misses.
"""
