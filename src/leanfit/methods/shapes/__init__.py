"""The additive method's search among variables, shapes and pairs. docs/shapes.md describes it.

Every coefficient has a normal prior, and choices are compared by their *evidence*, the logarithm of
the marginal likelihood. An *effect* is one variable's shape or levels, or one pair's product. It
has a run of columns, which are taken or left together.

Start at `forward`, which adds one variable at a time. It chooses among the columns of a `basis`, by
the kernels in `evidence`, and makes each model exact by a `ridge_fit`. `pairs` offers it products,
and `points` turns a model into a card. `screening` and `long_tables` are shortcuts for tables with
many variables or many rows.
"""
