"""Read an outcome of the right family from the target columns and the options.

A table of follow-up is laid out before that, by `data/timeline/`. The call is made here, since the
layout depends on which statuses are events, and only the families can tell.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from leanfit.arrays import Bools
from leanfit.data.outcome import Outcome
from leanfit.data.roles.targets import Targets
from leanfit.data.timeline.lay_out import LaidOut, lay_out
from leanfit.data.timeline.reading import FollowUpTable
from leanfit.data.wording import listing
from leanfit.errors import InputError
from leanfit.families.catalogue import FAMILIES
from leanfit.families.family import Family
from leanfit.families.reading.statuses import find_statuses, known_statuses
from leanfit.findings import Answer, Finding
from leanfit.settings import Options, RowOptions

# This is a judgement. Weights are uneven if Kish's effective number is under this share of rows.
LEAST_EFFECTIVE_SHARE = 0.2


def laid_out(
    targets: Targets,
    options: RowOptions,
    declared: Collection[str] = (),
    known: Outcome | None = None,
    predictors: Collection[str] = (),
) -> LaidOut | None:
    """Lay out the whole table, if it has a time. New rows for a model bring its `known` outcome."""
    if not options.time or len(targets.names) > 1:
        return None

    def ended() -> Bools:
        """Mark the rows whose status is the event, or competes with it."""
        name, levels = targets.names[0], targets.levels()
        if known is None:
            # The times can speak for or against a status only once they are laid out.
            no_times = np.zeros(len(levels.codes))
            statuses, _ = find_statuses(name, levels, no_times, options.positive, options.censored)
        else:
            statuses = known_statuses(name, levels, known, options.positive, options.censored)
        # The last place is that of a blank.
        is_event = np.array([*(label not in statuses.censored for label in levels.labels), False])
        return is_event[levels.codes]

    return lay_out(FollowUpTable(targets, options, ended), declared, predictors)


def read_outcome(targets: Targets, options: Options) -> tuple[Outcome, list[Finding]]:
    """Read the outcome under the family that was given, or else the first that claims it."""
    if options.family is None:
        families = FAMILIES.values()
        family = next(family for family in families if family.reader.claims(targets, options))
    else:
        family = FAMILIES[options.family]
    _check_options(family, options, f"a {family.name} outcome")
    if len(targets.names) > 1 and not family.abilities.several_targets:
        given = [name for name in ("family", *family.reader.options) if getattr(options, name)]
        raise InputError(
            f"Several targets must all be plain numbers, and here the target {family.words.kind}. "
            "Study each on its own.",
            kind="several-targets",
            variables=targets.names,
            about=["target", *given[:1]],
        )
    outcome, findings = family.reader.read(targets, options)
    outcome = _weighted(outcome, targets)
    return outcome, [*targets.findings(), *findings, *_uneven_weights(outcome)]


def read_known_outcome(
    family: Family, known: Outcome, targets: Targets, options: RowOptions
) -> Outcome:
    """Read the outcome of new rows for a saved model, whose own outcome is `known`."""
    _check_options(family, options, f"this model, whose target {family.words.kind}")
    return _weighted(family.reader.read_as(known, targets, options), targets)


def _check_options(family: Family, options: RowOptions, subject: str) -> None:
    """Ask about each option that belongs to another family, and about two kinds of sampling."""
    families_by_option: dict[str, list[str]] = {}
    for other in FAMILIES.values():
        for name in other.reader.options:
            families_by_option.setdefault(name, []).append(other.name)
    questions = []
    for name, takers in families_by_option.items():
        if getattr(options, name, None) not in (None, ()) and family.name not in takers:
            message = (
                f'"{options.declared()[name].label}" is for {listing(takers)} outcomes, and has '
                f"no meaning for {subject}."
            )
            without = Answer("It does not apply here", {name: None})
            questions.append(Finding("other-family", (), message, (without,), about=(name,)))
    if questions:
        raise InputError.asking(questions)
    if options.weights is not None and options.prevalence is not None:
        raise InputError(
            "The weights and the prevalence both say how the rows were sampled. Give one of them.",
            Answer("The weights already make the rows like the population", {"prevalence": None}),
            kind="two-samplings",
            about=["weights", "prevalence"],
        )


def _weighted(outcome: Outcome, targets: Targets) -> Outcome:
    outcome = replace(outcome, columns=dict(targets.side))
    weights = targets.beside("weights")
    return outcome if weights is None else outcome.weighted(weights)


def _uneven_weights(outcome: Outcome) -> list[Finding]:
    weights = outcome.weights
    if weights is None:
        return []
    effective = weights.sum() ** 2 / (weights @ weights)
    if effective >= LEAST_EFFECTIVE_SHARE * len(outcome):
        return []
    name = outcome.columns["weights"]
    message = (
        f"The weights in {name} are so uneven that the {len(outcome):,} rows tell about as much as "
        f"{effective:,.0f} equal ones. Check that these are sampling weights, and trim the largest."
    )
    return [Finding("uneven-weights", (name,), message)]
