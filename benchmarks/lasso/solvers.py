"""Put every peer's path solver behind one interface, `Solver`."""

import os
import subprocess
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import sklearn
from scipy.interpolate import make_interp_spline
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lars_path, lasso_path

from benchmarks.bench import Unavailable
from benchmarks.lasso.problems import Lasso
from benchmarks.measuring.timing import ONE_CORE
from benchmarks.peers.install import SCRIPTS, interpreter
from benchmarks.peers.scripts import coxnet_path
from leanfit.arrays import Floats

# This takes a variant, a tolerance and a number of calls. It returns the processor seconds per
# call, and the (penalties, columns) coefficients.
Solve = Callable[[str, float, int], tuple[float, Floats]]

PEERS = {
    "binomial": ("glmnet", "adelie", "skglm", "glum"),
    "gaussian": ("lars_path", "glmnet", "adelie", "lasso_path", "skglm", "glum"),
    "poisson": ("glmnet", "adelie", "skglm", "glum"),
    "multinomial": ("glmnet", "adelie"),
    "cox": ("glmnet", "adelie", "Coxnet", "skglm"),
}
_SCRIPTS = {
    "glmnet": ("glmnet_path.R",),
    **{peer: ("serve_path.py", peer) for peer in ("adelie", "skglm", "glum")},
}


@dataclass(frozen=True)
class Solver:
    name: str  # This includes the version.
    variants: tuple[str, ...]  # These are the peer's algorithms that are worth trying.
    exponent: int | None  # Tuning starts at a tolerance of 10^-exponent, if the peer takes one.
    solve: Solve


def per_call(call: Callable[[], Floats], calls: int) -> tuple[float, Floats]:
    """Return the mean processor seconds of so many calls, and what the last one returned."""
    started = time.process_time()
    for _ in range(calls):
        value = call()
    return (time.process_time() - started) / calls, value


@contextmanager
def solver(peer: str, problem: Lasso) -> Iterator[Solver]:
    if peer in ("Coxnet", "skglm") and problem.weights is not None:
        raise Unavailable("it takes no weights")
    if peer == "Coxnet":
        yield _coxnet(problem)
        return
    variants = _variants(peer, problem)
    if peer not in _SCRIPTS:
        fit, exponent = (_lars, None) if peer == "lars_path" else (_coordinate_descent, 5)

        def solve(variant: str, tolerance: float, calls: int) -> tuple[float, Floats]:
            return per_call(partial(fit, problem, variant == "Gram", tolerance), calls)

        yield Solver(f"{peer} {sklearn.__version__}", variants, exponent, solve)
        return
    program, release = interpreter(peer)
    with ExitStack() as stack:
        remote = _remote([program, *_SCRIPTS[peer]], problem, stack)
        # skglm and glum apply their tolerance to the gradient, and the others to its square.
        yield Solver(f"{peer} {release}", variants, 5 if peer in ("skglm", "glum") else 10, remote)


def _coxnet(problem: Lasso) -> Solver:
    fit = partial(coxnet_path.fit, problem.x, problem.y, problem.lambdas, "cox")

    def solve(variant: str, tolerance: float, calls: int) -> tuple[float, Floats]:
        spent, coef = per_call(lambda: fit(variant, tolerance).coef_.T, calls)
        # Coxnet ends a path that has stopped gaining, so its last point stands for the rest.
        return spent, coef[np.minimum(np.arange(len(problem.lambdas)), len(coef) - 1)]

    return Solver(f"Coxnet {version('scikit-survival')}", ("default",), 10, solve)


def _variants(peer: str, problem: Lasso) -> tuple[str, ...]:
    if peer == "glum":
        return ("default",)
    if peer == "skglm":
        return ("AndersonCD",) if problem.family == "gaussian" else ("ProxNewton",)
    if problem.family != "gaussian":
        if peer == "adelie":
            return "pivot", "strong", "pivot/1e3", "pivot/1e6"
        return ("Newton", "modified.Newton") if problem.family == "binomial" else ("default",)
    # Least squares can work on the rows, or on the Gram matrix unless the table is wide.
    by_gram, *by_rows = {
        "glmnet": ("covariance", "naive"),
        "adelie": ("covariance", "pivot", "strong"),
    }.get(peer, ("Gram", "rows"))
    return tuple(by_rows) if problem.x.shape[1] > len(problem.y) else (by_gram, *by_rows)


def _remote(command: list[str | Path], problem: Lasso, stack: ExitStack) -> Solve:
    """Run a peer in a process of its own, which starts on first use and times itself."""
    folder = Path(stack.enter_context(TemporaryDirectory()))

    @cache
    def server() -> subprocess.Popen[str]:
        for name in ("x", "y", "lambdas", "weights"):
            if (values := getattr(problem, name)) is not None:
                values.T.tofile(folder / name)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": SCRIPTS}
        given = [*command, folder, problem.family]
        return stack.enter_context(subprocess.Popen(given, env=os.environ | ONE_CORE, **pipes))

    def solve(variant: str, tolerance: float, calls: int) -> tuple[float, Floats]:
        process = server()
        assert process.stdout
        print(variant, tolerance, calls, file=process.stdin, flush=True)
        spent = float(process.stdout.readline())
        return spent, np.fromfile(folder / "coef").reshape(-1, problem.x.shape[1])

    return solve


def _lars(problem: Lasso, gram: bool, _: float) -> Floats:
    """Interpolate between the knots of LARS, where the exact path is linear."""
    knots, _, coef = lars_path(
        problem.x,
        problem.y - problem.y.mean(),
        Gram="auto" if gram else None,
        method="lasso",
        alpha_min=problem.lambdas[-1],
        max_iter=10**4,
    )
    return make_interp_spline(knots[::-1], coef.T[::-1], k=1, check_finite=False)(problem.lambdas)


def _coordinate_descent(problem: Lasso, gram: bool, tolerance: float) -> Floats:
    x, y = problem.x, problem.y - problem.y.mean()
    given = {"precompute": x.T @ x, "Xy": x.T @ y} if gram else {"precompute": False}
    given |= {"tol": tolerance, "max_iter": 10**5, "check_input": False}
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return lasso_path(x, y, alphas=problem.lambdas, **given)[1].T
