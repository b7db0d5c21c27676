"""The non-linear reference keeps to its own thread, as the other cores have folds to fit."""

import os
import subprocess
import sys
from pathlib import Path

FIRST_FIT = """
from threadpoolctl import threadpool_info
from leanfit.study.yardsticks import reference
from leanfit.study.splits.pairs import Split
from tests.tables import clinic, problem_of

def boosted(*given, **tuning):
    import sklearn.ensemble
    print({pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "openmp"} - {1})

problem = problem_of(clinic())
type(problem.family.likelihood).boosted = boosted
reference.boosted_sums(problem, Split.of(problem.all_rows % 5 > 0, problem.all_rows % 5 == 0))
"""


def test_even_the_fit_that_first_imports_scikit_learn_has_one_thread():
    printed = subprocess.check_output(
        [sys.executable, "-c", FIRST_FIT],
        cwd=Path(__file__).parents[3],
        env=os.environ | {"OMP_NUM_THREADS": "4"},
        text=True,
    )
    assert printed.strip() == "set()"
