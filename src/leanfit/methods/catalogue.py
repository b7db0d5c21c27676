"""The methods are listed here by name.

To add one, write a module with `candidates` and `fit`, and list it here.
"""

from collections.abc import Mapping
from dataclasses import replace

from leanfit.methods.method import Method

NO_MODEL = Method("none", "none", "no model", selects=False, several_targets=True)
FIXED = Method("fixed", "fixed", "fixed model", selects=False, several_targets=True, shapes=True)

# The plainest come first, because of two methods that give the same model, the earlier is named.
METHODS = (
    Method(
        "kbest",
        "kbest",
        label="k-best",
        suits="Suits variables that are each strong alone, and overlap little.",
        adjusts=False,
        suits_blocks=False,
        variant="ridge",
        refits=True,
        fits_on_demand=True,
    ),
    Method(
        "stepwise",
        "stepwise",
        label="stepwise",
        suits="Suits variables that overlap: it adds only what is new.",
        several_targets=True,
        variant="ridge",
        refits=True,
        fits_on_demand=True,
    ),
    Method(
        "relaxed",
        "relaxed",
        label="relaxed lasso",
        suits="Suits a short list that must also be calibrated: the lasso chooses, then lets go.",
        variant="ridge",
        refits=True,
        fits_on_demand=True,
    ),
    Method(
        "lasso",
        "lasso",
        label="lasso",
        suits="Suits a few real effects among many idle variables.",
        l1_ratio=1.0,
    ),
    Method(
        "elastic-net",
        "elastic_net",
        label="elastic net",
        suits="Suits clusters of related variables, which it keeps together.",
        suits_blocks=False,
        variant="l1 ratio",
        fits_on_demand=True,
        l1_ratio=0.5,
    ),
    Method(
        "ridge",
        "ridge",
        label="ridge",
        suits="Suits many small effects. Needs every variable.",
        adjusts=False,
        hyperparameter="penalty",
        selects=False,
        several_targets=True,
        l1_ratio=0.0,
    ),
    Method(
        "pca",
        "pca",
        label="PCA",
        suits="Suits variables that share a few sources of variation. Needs every variable.",
        adjusts=False,
        hyperparameter="components",
        fits_on_demand=True,
        variant="ridge",
        selects=False,
        several_targets=True,
    ),
    Method(
        "pls",
        "pls",
        label="PLS",
        suits="Suits spectra, scans and several targets. Needs every variable.",
        adjusts=False,
        hyperparameter="components",
        fits_on_demand=True,
        variant="ridge",
        selects=False,
        several_targets=True,
    ),
    Method(
        "additive",
        "additive",
        label="additive",
        suits="Suits effects that bend, level off or act in pairs.",
        shapes=True,
        fits_on_demand=True,
    ),
)

CATALOGUE: Mapping[str, Method] = {one.name: one for one in (NO_MODEL, FIXED, *METHODS)}

# The classic protocol fits this in place of the lasso, and under the same name.
CLASSIC_LASSO = replace(CATALOGUE["lasso"], module="classic_lasso")
