"""The settings that limit every BLAS to one thread, in a process that has not yet loaded one.

This module imports nothing, since they must be in the environment before NumPy is imported.
"""

# Folds are the unit of parallel work, so further threads would only spin. The second name is
# that of Apple's Accelerate, which threadpoolctl cannot reach once it is loaded.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}
