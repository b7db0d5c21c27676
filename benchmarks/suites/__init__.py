"""The suites, in one folder for each question that docs/benchmarks.md answers.

A suite is a module with `run(bench)`, which prints its tables through `bench`. The command finds
it by its file's name, and `--help` shows the first line of its docstring.
"""
