"""Lasso problems, their exact solutions, and the peers' solvers tuned to equal accuracy."""
