"""The nested loops: inner folds choose a model, and outer folds test it.

`fold.py` is one outer fold, and the place to start. It scores the candidates by `inner.py`.
`nesting.py` starts all of a study's folds, and `outer.py` runs anything else on the same splits.
"""
