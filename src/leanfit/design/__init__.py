"""A table becomes a design matrix, whose columns are called terms.

Start at `layout.py`, which says which terms each variable owns, and `encode.py`, which learns from
a fold's training rows how to fill them. The encoder finds special and far values with `values.py`,
can fill blanks with `impute.py`, and runs the loops of `term_kernels.py`.

A method may add terms of its own. `blocks.py` has their kinds, and `knots.py` offers each number
its curves and steps, at the round numbers of `rounding.py`. `confounds.py` adds the confounds.

Two records pass the user's demands to the methods: `constraints.py` has the shapes, pairs and
directions, and `sizing.py` says what a set of variables costs.
"""
