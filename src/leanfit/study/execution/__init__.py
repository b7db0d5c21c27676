"""Run a study's tasks side by side, and resume them after an interruption.

Start at `runner.py`, which sends each `Task` to a thread, to a worker process (`processes.py`) or
to Dask. `fits.py` lends idle threads to a task's inner fits, `threads.py` limits BLAS, and
`resume.py` saves finished tasks. `first_run.py` shortens the compiling that a new machine needs.
Nothing here can change a result.
"""
