"""Each family is declared here, with its link, its words and its abilities."""

from collections.abc import Mapping

from leanfit.data.outcome import Outcome
from leanfit.families.family import Abilities, Family
from leanfit.families.words.classes import BinaryWords, MulticlassWords, OrdinalWords
from leanfit.families.words.numbers import CountWords, RegressionWords
from leanfit.families.words.survival import SurvivalWords
from leanfit.link import CLOGLOG, CUMULATIVE_LOGIT, IDENTITY, LOG, LOGIT, SOFTMAX

REGRESSION = Family(
    "regression",
    IDENTITY,
    RegressionWords(),
    Abilities(numbers=True, several_targets=True, allows=("floors",)),
)
COUNT = Family("count", LOG, CountWords(), Abilities(numbers=True, allows=("exposure",)))
BINARY = Family(
    "binary",
    LOGIT,
    BinaryWords(),
    Abilities(risk=True, log_odds=True, needs=("positive",), allows=("negatives", "per_point")),
)
MULTICLASS = Family(
    "multiclass",
    SOFTMAX,
    MulticlassWords(),
    Abilities(classes=True, effects_by_class=True, needs=("classes",)),
)
ORDINAL = Family(
    "ordinal",
    CUMULATIVE_LOGIT,
    OrdinalWords(),
    Abilities(classes=True, thresholds=True, needs=("classes",)),
)
SURVIVAL = Family(
    "survival",
    CLOGLOG,
    SurvivalWords(),
    Abilities(
        risk=True, timed=True, needs=("positive", "follow_up"), allows=("negatives", "per_point")
    ),
)

# The first family in this order that claims a target gets it.
FAMILIES: Mapping[str, Family] = {
    family.name: family for family in (SURVIVAL, COUNT, ORDINAL, MULTICLASS, BINARY, REGRESSION)
}


def family_of(outcome: Outcome) -> Family:
    """Return the family whose reader made this outcome."""
    return FAMILIES[outcome.task]
