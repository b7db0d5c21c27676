"""Time a Python peer's path on request. The requests and the answers are those of glmnet_path.R.

Arguments: the peer, the folder and the family.
"""

import signal
import sys
import time
from importlib import import_module
from pathlib import Path

import numpy as np


def serve(peer, folder, family):
    y, lambdas = np.fromfile(folder / "y"), np.fromfile(folder / "lambdas")
    y = y.reshape(2, -1).T if family == "cox" else y
    weights = np.fromfile(folder / "weights") if (folder / "weights").exists() else None
    x = np.fromfile(folder / "x").reshape((len(y), -1), order="F")
    signal.signal(signal.SIGPROF, give_up)
    tried = set()
    for line in sys.stdin:
        variant, tolerance, calls = line.split()
        given = family, variant, float(tolerance), weights
        if variant not in tried:  # What the peer compiles is not timed.
            peer.fit(x, y, lambdas[:5], *given)
            tried.add(variant)
        started = time.process_time()
        signal.setitimer(signal.ITIMER_PROF, getattr(peer, "GIVE_UP_SECONDS", 0))
        try:
            for _ in range(int(calls)):
                found = peer.fit(x, y, lambdas, *given)
            spent, coef = time.process_time() - started, peer.coefficients(found, x.shape[1])
        except (TimeoutError, SystemError):  # Numba turns the one into the other.
            spent, coef = np.inf, np.empty(0)
        signal.setitimer(signal.ITIMER_PROF, 0)
        coef.tofile(folder / "coef")
        print(spent / int(calls), flush=True)


def give_up(*_):
    raise TimeoutError


if __name__ == "__main__":
    serve(import_module(f"{sys.argv[1]}_path"), Path(sys.argv[2]), sys.argv[3])
