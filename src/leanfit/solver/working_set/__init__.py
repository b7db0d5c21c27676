"""The steps of one fit, which alternates between choosing a working set and minimising over it.

`screening` chooses the set. `newton` minimises by proximal Newton steps, on the subproblem in
`quadratic`. Where a term has a coefficient for each class, `quasi_newton` does so by L-BFGS, from
its `preconditioner`. Both keep their state in `objective`. Along a path, a fit starts from an
`extrapolation` of those before it.
"""
