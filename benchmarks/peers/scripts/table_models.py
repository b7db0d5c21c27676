"""Make another tool's held-out predictions of a table.

Each tool is a function that fits `x` and `y`. It returns its predictions for `new`, and the number
of variables that they need.

Arguments: the peer, a CSV file with the columns `y` and `fold`, and the JSON file to write.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

ITEMS = 6
POINTS = 5


def _text_columns(x):
    return [name for name in x if not pd.api.types.is_numeric_dtype(x[name])]


def ebm(x, y, new, binary):
    from interpret import glassbox

    kind = (
        glassbox.ExplainableBoostingClassifier if binary else glassbox.ExplainableBoostingRegressor
    )
    model = kind(outer_bags=2, interactions=10, n_jobs=1, random_state=0).fit(x, y)
    return model.predict_proba(new)[:, 1] if binary else model.predict(new), x.shape[1]


def abess(x, y, new, binary):
    """Choose the best subset of the standardised numbers and level indicators by BIC."""
    from abess.linear import LinearRegression, LogisticRegression

    terms, new = (pd.get_dummies(each, prefix_sep="\0").astype(float) for each in (x, new))
    terms = terms.loc[:, terms.std() > 0]
    new = new.reindex(columns=terms.columns, fill_value=0)
    mean, sd, names = terms.mean(), terms.std(), terms.columns
    fitted, scored = (((each - mean) / sd).fillna(0).to_numpy() for each in (terms, new))
    model = (LogisticRegression if binary else LinearRegression)(ic_type="bic").fit(fitted, y)
    variables = {name.split("\0")[0] for name in names[model.coef_ != 0]}
    return model.predict_proba(scored)[:, -1] if binary else model.predict(scored), len(variables)


def fasterrisk(x, y, new, binary):
    """Choose a card's items among "at most this decile", each level, and being blank."""
    from fasterrisk.fasterrisk import RiskScoreClassifier, RiskScoreOptimizer

    both, text, items, owners = pd.concat([x, new]), _text_columns(x), [], []
    for name in x:
        if name in text:
            own = [both[name] == level for level in x[name].dropna().unique()]
        else:
            deciles = x[name].quantile(np.arange(1, 10) / 10, interpolation="lower").unique()
            own = [both[name] <= cut for cut in deciles]
        own = [item for item in (*own, both[name].isna()) if item[: len(x)].nunique() > 1]
        items, owners = items + own, owners + [name] * len(own)
    terms = np.column_stack(items).astype(float)
    search = RiskScoreOptimizer(terms[: len(x)], 2.0 * y - 1, k=ITEMS, lb=-POINTS, ub=POINTS)
    search.optimize()
    multiplier, intercept, points = (each[0] for each in search.get_models())
    risk = RiskScoreClassifier(multiplier, intercept, points).predict_prob(terms[len(x) :])
    return risk, len(set(np.array(owners)[points != 0]))


def optbinning(x, y, new, binary):
    """Fit a logistic scorecard on optimal bins, with the customary least information value."""
    from optbinning import BinningProcess, Scorecard
    from sklearn.linear_model import LogisticRegression

    bins = BinningProcess(
        list(x), categorical_variables=_text_columns(x), selection_criteria={"iv": {"min": 0.02}}
    )
    card = Scorecard(bins, LogisticRegression(max_iter=1000))
    card.fit(x, y, metric_missing="empirical")
    return card.predict_proba(new)[:, 1], int(card.binning_process_.get_support().sum())


def main(peer, source, out):
    table = pd.read_csv(source, keep_default_na=False, na_values=[""])
    y, fold = table.pop("y").to_numpy(), table.pop("fold").to_numpy()
    binary = set(y) == {0, 1}
    fit = {each.__name__: each for each in (ebm, abess, fasterrisk, optbinning)}[peer]
    predictions, variables, seconds = np.empty(len(y)), [], []
    for test in fold == np.unique(fold)[:, None]:
        started = time.process_time()
        predictions[test], used = fit(table[~test], y[~test], table[test], binary)
        seconds.append(time.process_time() - started)
        variables.append(used)
    found = {
        "predictions": predictions.tolist(),
        "variables": float(np.mean(variables)),
        "seconds": float(np.median(seconds)),
    }
    Path(out).write_text(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
