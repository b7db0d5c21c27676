"""Turn options, a protocol and a table into settings, or say where they contradict each other."""

from numbers import Integral

import numpy as np

from leanfit.data.table import Dataset
from leanfit.design.constraints import Constraints
from leanfit.design.sizing import Sizing
from leanfit.errors import InputError
from leanfit.families.catalogue import family_of
from leanfit.findings import Answer
from leanfit.methods.catalogue import CATALOGUE, FIXED, METHODS
from leanfit.settings import Options, Settings
from leanfit.study.planning.effort import (
    affordable,
    can_share_fits,
    has_rows_to_spare,
    plain_layout,
)
from leanfit.study.planning.memory import check_room
from leanfit.study.protocols import PROTOCOLS
from leanfit.study.rules import Rule
from leanfit.study.scoring.sites import has_site_traits
from leanfit.study.splits.given import OWN_FOLDS
from leanfit.study.splits.nested import able_to_forecast, check_classes
from leanfit.study.splits.units import Units

# Five folds are a convention, and the default of scikit-learn too.
FOLDS = 5
# With more variables than this, and than the rows, only lines are fitted unasked. The number is a
# judgement.
MANY_VARIABLES = 100


def check(options: Options) -> Rule | None:
    """Refuse what is wrong whatever the table, and return the user's own rule."""
    if isinstance(options.cv, Integral):
        raise InputError(
            "The splitter is a number, and must be a scikit-learn splitter.",
            Answer(f"Use {options.cv} folds", {"cv": None, "folds": int(options.cv)}),
            kind="splitter",
        )
    if options.cv is not None and (options.folds or options.repeats):
        raise InputError(
            f"The splitter and the number of {'folds' if options.folds else 'repeats'} both set "
            "the outer split.",
            Answer("Use the splitter", {"folds": None, "repeats": None}),
            OWN_FOLDS,
            kind="splitter",
        )
    return Rule.asked_for(options.tolerance, options.rule, options.max_size)


def resolve(options: Options, dataset: Dataset) -> Settings:
    """Make every choice that the options leave open, by the protocol and the table's shape."""
    check(options)
    protocol = PROTOCOLS[options.protocol]
    methods = _methods(options, dataset)
    check_max_size(options.max_size, Sizing.of(dataset, protocol.size_unit), methods, dataset)
    _check_threshold(options, dataset)
    _check_alternatives(options, dataset)
    units = Units.of(dataset)
    check_classes(dataset, units)
    repeats, resamples = affordable(dataset, methods)
    repeats = options.repeats or protocol.repeats or repeats
    folds = units.folds(options.folds or FOLDS)
    # With one inner fold fewer than outer folds, `folds/nesting.py` shares the inner fits.
    shares_fits = (
        folds == FOLDS
        and options.cv is None
        and can_share_fits(dataset, protocol)
        and has_rows_to_spare(dataset)
    )
    settings = Settings.of(
        options,
        methods=methods,
        metric=_metric(options, dataset),
        impute=options.impute or protocol.impute,
        repeats=repeats if units.can_repeat(folds) else 1,
        folds=folds,
        folds_wanted=options.folds or FOLDS,
        inner_folds=options.inner_folds or (FOLDS - 1 if shares_fits else FOLDS),
        resamples=resamples,
        reference=protocol.fits_reference,
        permutations=options.permutations or 0,
        splitter=None if options.cv is None else type(options.cv).__name__,
    )
    ranks = family_of(dataset.outcome).scoring.metric(settings.metric).ranks
    if units.in_time and ranks and options.metric is None and options.cv is None:
        settings = able_to_forecast(dataset, settings)
    check_room(dataset, settings, FOLDS)
    return settings


def check_max_size(
    max_size: float | None, sizing: Sizing, methods: tuple[str, ...], dataset: Dataset
) -> None:
    """Refuse a limit on size that no candidate could meet."""
    if max_size is None:
        return
    limit = max_size * (1 + 1e-12)
    unit = sizing.unit.replace("cost", "in cost")
    if unit == "coefficients":
        sizing = Sizing(np.diff(plain_layout(dataset).starts) * 1.0)
    if dataset.keep is not None and (kept := sizing.size(dataset.keep)) > limit:
        raise _conflict(
            f"The kept columns alone come to {kept:g} {unit}, above the limit of {max_size:g}.",
            Answer(f"Allow {kept:g} {unit}", {"max_size": float(kept)}),
            Answer("No column has to be kept", {"keep": None}),
        )
    if not any(CATALOGUE[method].selects for method in methods) and sizing.total > limit:
        raise _conflict(
            f"The chosen methods leave only "
            f"{', '.join(methods)}, which would need every variable: {sizing.total:g} {unit}, "
            f"above the limit of {max_size:g}.",
            Answer("Try every method", {"method": None}),
            Answer("Set no limit", {"max_size": None}),
        )


def _methods(options: Options, dataset: Dataset) -> tuple[str, ...]:
    """Return the methods that were asked for, or else all that suit the study."""
    one_target = len(dataset.outcome.names) == 1
    able = [one.name for one in METHODS if one.several_targets or one_target]
    for name in options.method:
        if name not in able:
            raise _conflict(
                f"The method {name} does not suit {_described(dataset)}. "
                f"Those that do are {', '.join(able)}.",
                Answer("Try the methods that suit it", {"method": None}),
            )
    if dataset.confounds is not None:
        _check_adjustment(options)
        able = [name for name in able if CATALOGUE[name].adjusts]
    wanted = options.method or PROTOCOLS[options.protocol].methods
    methods = tuple(name for name in able if name in wanted) or tuple(able)
    if dataset.blocks and not options.method:
        methods = tuple(name for name in methods if CATALOGUE[name].suits_blocks)
    methods = _methods_for_shapes(methods, options, dataset)
    if dataset.is_fixed:  # Nothing is left to select, but a method that shrinks may be asked for.
        shrinking = [name for name in methods if not CATALOGUE[name].selects]
        return tuple(name for name in shrinking if name in options.method) or (FIXED.name,)
    return methods


def _check_adjustment(options: Options) -> None:
    unadjusted = Answer("Adjust for nothing", {"confound": None})
    if not PROTOCOLS[options.protocol].adjusts:
        raise _conflict(
            f"The {options.protocol} protocol cannot adjust for confounds.",
            Answer("Use the default protocol", {"protocol": None}),
            unadjusted,
        )
    if unable := [name for name in options.method if not CATALOGUE[name].adjusts]:
        raise _conflict(
            f"The method {unable[0]} cannot adjust for confounds.",
            Answer("Use the methods that can do it", {"method": None}),
            unadjusted,
        )


def _methods_for_shapes(
    methods: tuple[str, ...], options: Options, dataset: Dataset
) -> tuple[str, ...]:
    """Keep the methods that can give the shapes, pairs, directions and points asked for."""
    table, constraints = dataset.table, Constraints.of(dataset, options)
    shaping = tuple(name for name in methods if CATALOGUE[name].shapes)
    straight = tuple(name for name in methods if name not in shaping)
    if not (constraints.binding or constraints.pairs):  # No option rules out plain lines.
        is_wide = len(table.variables) > max(len(table), MANY_VARIABLES) and not options.shaping
        return straight if (constraints.plain or is_wide) and not options.method else methods

    unshaped = Answer("Ask for no shape, pair or card", dict.fromkeys(options.shaping))
    if not dataset.recipe.follows_the_values:
        raise _conflict(
            f"The {options.protocol} protocol fits plain lines, and more than that was asked for.",
            Answer("Use the default protocol", {"protocol": None}),
            unshaped,
        )
    if len(dataset.outcome.names) > 1:
        raise _conflict(
            "Several outcomes get plain lines only. For more, study each on its own.", unshaped
        )
    _check_directions_and_points(options, dataset)
    if options.method and (not shaping or (constraints.binding and straight)):
        raise _conflict(
            f"The method {straight[0]} fits plain lines, and more than that was asked for.",
            Answer("Use the methods that can do it", {"method": None}),
            unshaped,
        )
    return shaping if constraints.binding else methods


def _check_directions_and_points(options: Options, dataset: Dataset) -> None:
    abilities = family_of(dataset.outcome).abilities
    any_direction = Answer("An effect may go either way", {"monotone": None})
    no_card = Answer("Fit steps, with no card", {"points": None, "shape": ["steps"]})
    by_the_mean = Answer("Do not fill blanks from other variables", {"impute": None})
    if options.monotone and abilities.effects_by_class:
        raise _conflict(
            f"A direction has no meaning for {dataset.outcome.names[0]}, whose classes have no "
            "order. It has one if you give their order, or name one class as the event.",
            any_direction,
            about=("levels", "positive"),
        )
    if options.points and not abilities.risk:
        raise _conflict(
            "A card of points gives the risk of an event, and cannot predict "
            f"{_described(dataset)}.",
            no_card,
            about=("points", "positive"),
        )
    if options.monotone and options.impute == "iterative":
        raise _conflict(
            "A variable that fills the blanks of others also acts through them, so its direction "
            "cannot be promised.",
            by_the_mean,
            any_direction,
        )
    if options.points and options.impute == "iterative":
        raise _conflict(
            "A card of points has a row for a blank, and cannot fill one from other variables.",
            by_the_mean,
            no_card,
        )


def _check_threshold(options: Options, dataset: Dataset) -> None:
    if options.threshold is not None and not family_of(dataset.outcome).abilities.risk:
        raise _conflict(
            f"A threshold is a risk of one event, and does not suit {_described(dataset)}.",
            Answer("Store no decision", {"threshold": None}),
            about=("threshold", "positive"),
        )


def _check_alternatives(options: Options, dataset: Dataset) -> None:
    if options.alternatives and dataset.is_fixed:
        raise _conflict(
            "Every column is kept, so no other is left to take the place of one.",
            Answer("Seek no alternatives", {"alternatives": None}),
            Answer("No column has to be kept", {"keep": None}),
        )


def _metric(options: Options, dataset: Dataset) -> str:
    metrics = [metric.name for metric in family_of(dataset.outcome).scoring.metrics]
    if len(dataset.outcome.names) > 1:
        metrics = ["r2"]  # The outcomes' units differ, and R² has none.
    if options.metric and options.metric not in metrics:
        raise _conflict(
            f"The score {options.metric} does not suit {_described(dataset)}. "
            f"Use {' or '.join(metrics)}.",
            Answer(f"Judge by {metrics[0]}", {"metric": metrics[0]}),
        )
    return options.metric or (metrics[0] if len(metrics) == 1 else _default_metric(dataset))


def _default_metric(dataset: Dataset) -> str:
    """Return the family's default, or a loss if some variable is constant within each site.

    Rows are ranked within their site, so a score of ranking cannot see what such a variable adds.
    """
    scoring = family_of(dataset.outcome).scoring
    metric = scoring.default_metric(dataset.outcome)
    if metric.ranks and has_site_traits(dataset):
        metric = next(one for one in scoring.metrics if not one.ranks)
    return metric.name


def _described(dataset: Dataset) -> str:
    """Name the outcome and its kind, for a message."""
    if len(dataset.outcome.names) > 1:
        return "several outcomes at once"
    return f"{dataset.outcome.names[0]}, which {family_of(dataset.outcome).words.kind}"


def _conflict(message: str, *answers: Answer, about: tuple[str, ...] = ()) -> InputError:
    return InputError(message, *answers, kind="options-conflict", about=about)
