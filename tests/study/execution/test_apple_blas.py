"""Apple's BLAS has a limit of threads for each thread, which is tried here on a stand-in."""

import threading

import leanfit
from leanfit.study.execution import threads
from leanfit.study.folds import fold
from tests import cohorts


class Accelerate(threading.local):
    mode = 0

    def BLASGetThreading(self):
        return self.mode

    def BLASSetThreading(self, mode):
        self.mode = mode


def test_apples_blas_has_one_thread_in_every_fold_and_is_then_set_back(monkeypatch):
    library, modes, score = Accelerate(), [], fold.cross_validate

    def watched(*given, **named):
        modes.append(library.mode)
        return score(*given, **named)

    monkeypatch.setattr(threads, "_accelerate", lambda: library)
    monkeypatch.setattr(fold, "cross_validate", watched)
    leanfit.run(cohorts.cohort(100), "days", drop="y", method="lasso", repeats=1, folds=2, jobs=2)
    assert set(modes) == {1}
    assert library.mode == 0
