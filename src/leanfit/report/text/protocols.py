"""These sentences depend on a study's protocol. Their callers fill in the braces."""

from dataclasses import dataclass

from leanfit.study.result import Result


@dataclass(frozen=True)
class ProtocolWords:
    """What the report and the text for a paper say of one protocol."""

    badge: str  # This ends the line under the page's title.
    levels: str  # This completes "Categorical variables entered as".
    indicator: str  # This ends the sentence on how blanks were imputed.
    scaling: str  # Drawn coefficients are on this scale.
    eligibility: str  # This sentence says which candidates a rule could choose.
    nesting: str  # This continues the sentence that names the folds.
    tolerance_of: str  # A tolerance is a share of the best model's gain, or of its score.
    tolerance_rule: str  # This completes "We chose".
    credited: str  # This starts the sentence that cites the source of the tolerance rule.


_WORDS = {
    "default": ProtocolWords(
        badge="",
        levels="standardised indicators, with levels of under {pool_below} training rows pooled",
        indicator=" and flagged by an indicator",
        scaling="per standard deviation",
        eligibility=(
            " A candidate was eligible only if none of equal or smaller size had a better "
            "validation {loss}."
        ),
        nesting=(
            ". The final model was chosen by the inner scores of all outer folds together, and "
            "scored by each fold's own best model of the same size. Thus only the size was chosen "
            "outside the nesting; variables, method and tuning were chosen without the rows that "
            "scored them."
        ),
        tolerance_of="gain",
        tolerance_rule=(
            "the smallest model that kept {kept}% of the best model's gain in validation {metric} "
            "over {baseline}"
        ),
        credited="The tolerance rule is",
    ),
    "classic": ProtocolWords(
        badge="classic protocol",
        levels="unscaled indicators against the first level",
        indicator="",
        scaling="per standard deviation, or against the first level",
        eligibility="",
        nesting=", so that every choice of model was made without the rows that scored it.",
        tolerance_of="score",
        tolerance_rule="the smallest model whose validation {metric} was {rule} of the best",
        credited="The tolerance rule and this protocol are",
    ),
}


def protocol_words(result: Result) -> ProtocolWords:
    return _WORDS[result.settings.protocol]
