"""Made-up tables with a known truth, and a quick way to study them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from leanfit.api import Study
from leanfit.checker.prepare import prepare
from leanfit.design.values import Values
from leanfit.settings import Options
from leanfit.study.planning.resolve import resolve
from leanfit.study.problem import Problem
from leanfit.study.run import run_study

AWKWARD_NAMES = ("</script>", "[red]", "a.b[0]", 'O\'Brien "x"', "50%_$", "=1+1")


def clinic(rows=160, task="binary", seed=0, blanks=0.0):
    """`dose`, `ward` and `age` matter, in that order; the other columns are noise."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "dose": random.normal(20, 5, rows),
            "age": random.normal(60, 10, rows),
            "noise": random.normal(size=rows),
            "ward": random.choice(["east", "north", "west"], rows),
            "smoker": random.choice(["no", "yes"], rows),
            "grade": random.integers(1, 5, rows),
        }
    )
    table["echo"] = table.age + random.normal(0, 12, rows)
    effect = table.ward.map({"east": -1.2, "north": 0.0, "west": 1.2})
    linear = (table.dose - 20) / 3 + effect + (table.age - 60) / 14
    if task == "binary":
        table["y"] = (linear + random.logistic(size=rows) > 0).astype(int)
    else:
        table["y"] = linear + random.normal(size=rows)
    for name in ("dose", "age", "echo", "ward") if blanks else ():
        table[name] = table[name].mask(random.random(rows) < blanks)
    return table


def normal_columns(rows, columns=4):
    """Give unrelated columns, and their generator, from which a test draws its own outcome."""
    random = np.random.default_rng(3)
    return pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x"), random


def noise(rows, columns, seed, task="binary"):
    """No column says anything about y."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")
    y = random.permutation(np.arange(rows) % 2) if task == "binary" else random.normal(size=rows)
    return pd.concat([table, pd.Series(y, name="y")], axis=1)


def problem_of(table, target="y", **given):
    """Check the table and settle the options, but fit nothing."""
    options = Options.parse(target=target, **given)
    dataset, _ = prepare(table, options)
    return Problem.of(dataset, resolve(options, dataset))


def quick(table, target="y", resamples=0, reference=False, cv=None, jobs=1, **given):
    """Run a study of one repeat, without the parts that a test has not asked for."""
    problem = problem_of(table, target, **({"cv": cv} if cv else {"repeats": 1}) | given)
    settings = replace(problem.settings, resamples=resamples, reference=reference)
    return Study(run_study(problem.dataset, settings, cv=cv, jobs=jobs), "leanfit run")


def by_default(table, **given):
    """Run the study that ships, less the stability and the reference, which change no score."""
    return quick(table, **{"repeats": None} | given)


def kinds(study):
    """Return the study's findings by their kind."""
    return {finding.kind: finding for finding in study.result.findings}


def path_sums(problem, refit):
    """Give each candidate's sums for all rows, in the two ways that a saved model may have them.

    A curve stops at the training rows, as the path does for a row that stands apart. A line goes
    on, as the path does for any other row.
    """
    whole = Values.as_given(len(problem.layout.numeric), len(problem.dataset.table))
    none_apart = replace(problem, layout=replace(problem.layout, whole_table=whole))
    return [refit.linear(one, problem.all_rows, refit.candidates) for one in (problem, none_apart)]
