"""The parts that several methods use.

A method is given a `training.Training`, and returns a `path.Path`. `lasso_path` follows the L1
penalty, `refit` fits chosen variables under a ridge, and `components` regresses on components.
`limits` and `size_limit` say how far a path goes, and `marginal` tests each variable alone.

The solver's loss is a sum over the n rows, so its penalties are nλ, and are called `n_lambda` or
`ridge`. A `Path` reports λ itself.
"""
