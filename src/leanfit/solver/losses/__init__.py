"""The losses, each in a file with its null fit, its derivatives in η and its Hessian.

`loss.Loss` is the part that runs in Python, and `solver.loss_kernels.Kernels` the compiled part.
`poisson` is a short example, and `catalogue` lists them all.
"""
