"""Read the labelled rows that a model is validated on."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from leanfit.data.cells import Cells
from leanfit.data.checking.groups import Grouping, find_groups, given_key, too_few_groups
from leanfit.data.checking.kinds import Kind, TypedColumns
from leanfit.data.names import Names
from leanfit.data.outcome import Outcome
from leanfit.data.recipe import Recipe
from leanfit.data.roles.column_options import ColumnOption, find_each, given_orders
from leanfit.data.roles.frequency_weights import FrequencyWeights
from leanfit.data.roles.joined_rows import join_rows_by_person
from leanfit.data.roles.other_columns import read_existing_score, read_label_columns
from leanfit.data.roles.resolve import beside_the_target
from leanfit.data.roles.targets import Targets
from leanfit.data.table import Dataset, Variable
from leanfit.data.values.columns import MissingCodes, limit_findings
from leanfit.data.values.conform import conform
from leanfit.data.values.unanswered import unanswered_codes
from leanfit.data.wording import listing
from leanfit.errors import InputError, Inquiry
from leanfit.families.family import Family
from leanfit.families.reading.dropped import ask_about_dropped
from leanfit.families.reading.outcome import laid_out, read_known_outcome
from leanfit.findings import Answer, Finding
from leanfit.settings import RowOptions, ValidationOptions
from leanfit.study.diagnostics.far_values import far_findings
from leanfit.study.scoring.subgroups import subgroups

# About 95% of samples from the model's population lie within so many standard errors of it.
_PREVALENCE_ERRORS = 2
# From this multiple of the prevalence, chosen cases are offered first. It only orders the answers.
_ENRICHED = 2


def conform_labelled(
    cells: Cells,
    wanted: Sequence[Variable],
    missing_codes: MissingCodes,
    optional: Collection[str] = (),
    *,
    targets: Sequence[str],
    family: Family,
    known: Outcome,
    options: RowOptions,
) -> Dataset:
    """Read the rows that have an outcome, to validate a model of these targets and classes.

    `options.target` and `options.positive` say what this table calls them, where it differs.
    """
    names = Names(cells.names)
    columns = find_each(names, options.target or targets, "target")
    if len(columns) != len(targets):
        raise InputError(f"Name one column for each of {listing(targets)}.", about=["target"])
    missing = _missing_by_column(names, dict(zip(columns, targets, strict=True)), missing_codes)
    # A class that the model does not know is refused, but any code would pass for a number.
    numeric = columns if family.abilities.numbers else ()
    codes, unanswered = unanswered_codes(cells, (), numeric, numeric)
    missing |= {name: (*missing.get(name, ()), *own) for name, own in codes.items()}

    side, compare = beside_the_target(names, options, columns)
    inquiry = Inquiry()
    orders = given_orders(names, options.ordered, inquiry)
    inquiry.stop_if_asked()
    groups = ColumnOption.parse(options.groups, names, "groups")
    # Lay out any follow-up, and keep the rows that have an outcome.
    given_targets = Targets(cells, columns, side, missing).blanks_as(options.blank_means)
    cells = as_given = given_targets.cells
    if timed := laid_out(given_targets, options, [variable.name for variable in wanted], known):
        cells, side, groups = timed.cells, side | {"time": timed.clock}, timed.groups(groups)
        given_targets = Targets(cells, columns, side, missing)
    rows, findings = given_targets.usable_rows()
    ask_about_dropped(given_targets, as_given, options, known.negatives)
    present = [name for variable in wanted if (name := names.get(variable.name))]
    by = find_each(names, options.by, "by")
    cells, joined = join_rows_by_person(
        cells, rows, [*present, *by, *filter(None, [compare])], missing
    )
    findings += joined
    labelled = cells.take(rows)
    # Read the outcome with the model's classes, and the variables with its levels.
    given_targets = given_targets.take(rows)
    frequencies = FrequencyWeights.of(given_targets, options)
    by_person = read_known_outcome(
        family,
        known,
        frequencies.expand_targets(given_targets),
        frequencies.without_weights(options),
    )
    outcome = frequencies.by_row(by_person)
    if timed:
        outcome, findings = timed.on(outcome, rows), [*timed.findings, *findings]
    at_limit: dict[str, int] = {}
    table = conform(labelled, wanted, missing_codes, optional, at_limit=at_limit)
    findings += limit_findings(at_limit)

    used = {*columns, *side.values(), compare or ""}
    grouping = frequencies.named_groups(_groups(labelled, used, wanted, missing, groups, options))
    # Rows with no outcome yet are compared with training too, in the same bands and periods.
    parts = subgroups(cells, by, missing, orders)
    dataset = Dataset(
        table=table,
        outcome=replace(outcome, names=tuple(targets)),
        source_rows=labelled.positions,
        groups=grouping.codes,
        group_column=next(iter(grouping.columns), None),
        group_labels=grouping.labels,
        compared=read_existing_score(labelled, compare, missing, orders),
        compared_column=compare,
        subgroups=parts and parts.take(rows),
        rows_dropped=len(cells) - len(rows),
        findings=(*cells.findings, *unanswered, *findings, *grouping.findings),
    )
    dataset = frequencies.expand(dataset)
    # Their answers are options of a study, which do not apply here.
    far = (replace(one, answers=()) for one in far_findings(dataset))
    return replace(dataset, findings=(*dataset.findings, *far))


def _missing_by_column(
    names: Names, targets: Mapping[str, str], missing_codes: MissingCodes
) -> dict[str, Sequence[str]]:
    """Key the model's missing codes by this table's columns. `targets` maps those to its own."""
    in_model = {names.get(name): name for name in missing_codes} | dict(targets.items())
    return {
        column: missing_codes[name]
        for column, name in in_model.items()
        if column and name in missing_codes
    }


def _groups(
    cells: Cells,
    used: Collection[str],
    wanted: Sequence[Variable],
    missing: MissingCodes,
    asked: ColumnOption,
    options: RowOptions,
) -> Grouping:
    """Find the groups as a study of this table would."""
    names = Names(cells.names)
    if asked.off:
        return Grouping()
    columns = read_label_columns(cells.without(used), [asked.column], missing)
    known: dict[str, Kind] = {v.name: v.kind for v in wanted if v.name in columns}
    key = None if options.on is None else names.key(options.on)
    typed = TypedColumns.of(columns, {}, Recipe(), known, known, key)
    given = given_key(asked.column, asked.stem, typed)
    if given is None or not (few := too_few_groups(given)):
        return find_groups(given, typed, len(cells))
    # One site can still be scored.
    message = f"{few}, too few to resample, so the intervals say nothing of other groups."
    found = find_groups(None, typed, len(cells))
    return replace(found, findings=(Finding("few-groups", (given.name,), message), *found.findings))


def check_sampling(prevalence: float | None, outcome: Outcome, options: ValidationOptions) -> None:
    """Ask how the rows were sampled, if their share of events is not the model's prevalence.

    A sample of cases and controls that is taken for a population makes a right model look wrong.
    """
    if options.representative and options.prevalence is not None:
        raise InputError(
            "The rows cannot both be like their population and be weighted to its prevalence.",
            Answer("They were chosen as cases and controls", {"representative": None}),
            Answer("They were taken as they came", {"prevalence": None}),
            kind="new-sample",
            about=["representative", "prevalence"],
        )
    is_answered = options.representative or outcome.score_weights is not None
    if prevalence is None or is_answered:
        return
    share = outcome.events / len(outcome)
    error = math.sqrt(prevalence * (1 - prevalence) / len(outcome))
    # Rows of one class cannot be weighted, and at the model's own share both answers agree.
    if share in (0, 1) or abs(share - prevalence) <= _PREVALENCE_ERRORS * error:
        return
    stated = f"{100 * prevalence:.6g}%"
    answers = [
        Answer(
            f"They were chosen as cases and controls, from a population with {stated}",
            {"prevalence": stated},
        ),
        Answer("They were taken as they came, whatever their outcome", {"representative": True}),
    ]
    raise InputError(
        f"The model was set to a population in which {stated} have the event, and {share:.1%} of "
        "these rows have it. How were they chosen? If they are cases and controls from another "
        "population, give its prevalence.",
        *(answers if share > _ENRICHED * prevalence else reversed(answers)),
        kind="new-sample",
        variables=outcome.names,
    )
