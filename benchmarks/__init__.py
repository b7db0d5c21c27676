"""Speed and statistical benchmarks. Run `python -m benchmarks --help`.

Start at a suite in `suites/`, which prints its tables through `bench.py`. The suites share:

- `tables/`: the real and simulated tables;
- `measuring/`: clocks, whole processes, profiles and scores;
- `lasso/`: the lasso problems on which path solvers are compared at equal accuracy;
- `peers/`: the other tools, and how they are installed.

docs/benchmarks.md gives the results. The targets are goals that this project set itself, and the
sizes and effects of the simulated tables are judgements. Neither comes from a paper.
"""

from pathlib import Path

ROOT = Path(__file__).parents[1]
