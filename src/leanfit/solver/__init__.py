"""Penalised fits on arrays, by Numba kernels. docs/solver.md describes them for users.

Start at `problem`, which states the objective and the notation, and then at `sequence`, which makes
one fit after another. `path.fit_path` is the public function around both.

One fit alternates between choosing a working set of columns (`screening`) and minimising over it,
by proximal Newton steps (`newton`, on the subproblem in `quadratic`) or, where a term has a
coefficient for each class, by L-BFGS (`quasi_newton`, `preconditioner`). Along a path, it starts
from an `extrapolation`. `dual` and `spectrum` are shortcuts for wide tables and for ridge, and
`forward` is forward selection. No solver asks which loss it has: `loss_kernels` is the interface,
and `losses/` has one file for each. `jit`, `products` and `cholesky` are the building blocks.
"""
