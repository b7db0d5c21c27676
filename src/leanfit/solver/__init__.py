"""Penalised fits on arrays, by Numba kernels. docs/solver.md describes them for users.

Start at `problem`, which states the objective and the notation, and then at `sequence`, which makes
one fit after another by the steps in `working_set/`. `path.fit_path` is the public function around
both, and `arguments` checks what it is given.

`dual` and `spectrum` are shortcuts for wide tables and for ridge, and `forward` is forward
selection. No solver asks which loss it has: `loss_kernels` is the interface, and `losses/` has one
file for each. `jit`, `products` and `cholesky` are the building blocks.
"""
