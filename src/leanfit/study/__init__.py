"""Run the nested cross-validation, and gather all that it finds.

Start at `run.py`. It fixes a `Problem` (`problem.py`), runs the folds (`folds/`), picks candidates
by `rules.py`, scores the picks in `evaluation.py`, tests for a signal in `verdict.py`, and returns
a `Result` (`result.py`). `select.py` is the short way for the estimators, which need only a model.
docs/statistics.md gives the recipes, and docs/architecture.md lists the folders.
"""
