"""The steps from a file or frame and the user's options to the dataset that a study runs on."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from leanfit.arrays import Ints
from leanfit.checker.design import design_of
from leanfit.checker.hold_back import hold_back
from leanfit.checker.predictors import groups_of, order_of, read_markers, read_predictors
from leanfit.data.cells import Cells
from leanfit.data.checking import findings as say
from leanfit.data.checking.follow_up import refuse_follow_up
from leanfit.data.checking.groups import Grouping, check_groups, link
from leanfit.data.checking.order import Order
from leanfit.data.checking.variables import check_columns
from leanfit.data.labels import Labels
from leanfit.data.outcome import Outcome
from leanfit.data.reading.codebook import read_labels
from leanfit.data.reading.costs import costs_of, read_costs
from leanfit.data.reading.read import read
from leanfit.data.recipe import RECIPES
from leanfit.data.roles.blocks import Blocks, among, find_blocks
from leanfit.data.roles.confounds import read_confounds, unused_levels
from leanfit.data.roles.frequency_weights import FrequencyWeights
from leanfit.data.roles.joined_rows import join_rows_by_person
from leanfit.data.roles.other_columns import read_existing_score
from leanfit.data.roles.resolve import Roles, find_roles
from leanfit.data.roles.targets import Targets
from leanfit.data.table import Dataset
from leanfit.data.timeline.entries import with_clock, with_entries
from leanfit.data.values.assemble import assemble, how_written
from leanfit.data.values.unanswered import unanswered_codes
from leanfit.errors import InputError, Inquiry
from leanfit.families.catalogue import family_of
from leanfit.families.reading.dropped import ask_about_dropped
from leanfit.families.reading.outcome import laid_out, read_outcome
from leanfit.settings import Options
from leanfit.study.diagnostics.strays import refuse_strays
from leanfit.study.scoring.subgroups import subgroups
from leanfit.study.splits.given import with_order_of

# This is the checked dataset, and the rows that are held back to test on.
Prepared = tuple[Dataset, Cells | None]


@dataclass(frozen=True)
class _Sample:
    """The rows of a table that are studied."""

    cells: Cells  # These are all rows, and `rows` are the studied ones among them.
    rows: Ints
    outcome: Outcome | None  # This is None while a question about it is open.
    dropped: int = 0  # So many rows have no outcome.
    test: Cells | None = None
    frequencies: FrequencyWeights = field(default_factory=FrequencyWeights)


def prepare(source: Any, options: Options, outcome: Outcome | None = None) -> Prepared:
    """Prepare the dataset, or raise the questions that stand in the way.

    A caller that has the `outcome` of every row passes it in place of `options.target`.
    """
    inquiry = Inquiry()
    prepared = try_to_prepare(source, options, inquiry, outcome)
    inquiry.stop_if_asked()
    assert prepared is not None
    return prepared


def try_to_prepare(
    source: Any, options: Options, inquiry: Inquiry, outcome: Outcome | None = None
) -> Prepared | None:
    """Take every step that can be taken, and leave the findings and questions in `inquiry`.

    Where a question is open, the dataset is only what has been understood so far, or None.
    """
    with inquiry.step(needed=True):
        cells = read(source, options.target, options, as_typed=bool(options.categorical))
        inquiry.findings += cells.findings
        if not options.target and outcome is None:
            raise InputError("Name the column to predict.", kind="no-target", about=["target"])
        # The columns are drained as they are read, so the caller's must not be these.
        cells = cells.select(cells.names)
        if isinstance(source, Cells):
            cells = replace(cells, storage=None)
        roles = with_unanswered(cells, find_roles(cells.names, options, inquiry), inquiry)
        labels = Labels()
        with inquiry.step():
            labels, unused = read_labels(cells, options.labels, options)
            inquiry.findings += unused
        if outcome is None:
            whole = replace(_targets(cells, roles, options), cells=cells)
            whole = whole.blanks_as(options.blank_means)
            cells = whole.cells
            if timed := laid_out(whole, options, roles.declared, predictors=roles.predictors):
                cells, roles = timed.with_roles(roles)
                inquiry.findings += timed.findings
            sample = _sample(cells, whole.cells, roles, options, inquiry)
            if timed and sample.outcome is not None:
                sample = replace(sample, outcome=timed.on(sample.outcome, sample.rows))
        else:
            sample = _Sample(cells, np.arange(len(cells)), outcome)
        if sample.outcome is not None:
            named = replace(sample.outcome, labels=labels)
            sample = replace(sample, outcome=with_clock(named, options.time_unit, cells.durations))
        if dataset := _dataset(sample, roles, options, inquiry):
            return dataset, sample.test
    return None


def with_unanswered(cells: Cells, roles: Roles, inquiry: Inquiry) -> Roles:
    """Add the codes that the file labels as no answer to those that the user gave."""
    predictors, targets = (
        {name for name in names if name not in roles.categorical}
        for names in (roles.predictors, (*roles.targets, *roles.side.values()))
    )
    codes, findings = unanswered_codes(cells, predictors, targets, roles.numeric)
    inquiry.findings += findings
    missing = {name: (*roles.missing.get(name, ()), *own) for name, own in codes.items()}
    return replace(roles, missing={**roles.missing, **missing})


def _sample(
    cells: Cells, given: Cells, roles: Roles, options: Options, inquiry: Inquiry
) -> _Sample:
    """Choose the rows to study, and read their outcome. `cells` is the `given` table, laid out."""
    targets = _targets(cells, roles, options)
    labelled: Ints = np.arange(len(cells))
    rows = labelled
    outcome = test = None
    frequencies = FrequencyWeights()
    with inquiry.step(needed=True):
        labelled, dropped = targets.usable_rows()
        ask_about_dropped(targets, given, options)
        rows = labelled
        cells, joined = join_rows_by_person(cells, labelled, roles.about_people, roles.missing)
        inquiry.findings += [*dropped, *joined]
        with inquiry.step():
            rows, test, apart = hold_back(cells, labelled, roles, options)
            inquiry.findings += apart
        targets = targets.take(rows)
        frequencies = FrequencyWeights.of(targets, options)
        targets = frequencies.expand_targets(targets)
        by_person, about_outcome = read_outcome(targets, frequencies.without_weights(options))
        outcome = frequencies.by_row(by_person)
        inquiry.findings += about_outcome
        # An answer may change the kind of outcome, and with it what else is to be asked.
        if RECIPES[options.protocol].follows_the_values:
            typed = [name for name in roles.targets if roles.categorical.get(name)]
            refuse_strays(by_person, targets, [*typed, *targets.numeric])
    return _Sample(cells, rows, outcome, len(cells) - len(labelled), test, frequencies)


def _targets(cells: Cells, roles: Roles, options: Options) -> Targets:
    classes = [name for name in roles.targets if roles.categorical.get(name) or options.positive]
    measured = [name for name in roles.targets if roles.numeric.get(name)]
    own = cells.select([*roles.targets, *roles.side.values()])
    return Targets(own, roles.targets, roles.side, roles.missing, measured, classes)


def _dataset(sample: _Sample, roles: Roles, options: Options, inquiry: Inquiry) -> Dataset | None:
    """Read and check the other columns of these rows."""
    cells, rows, outcome = sample.cells, sample.rows, sample.outcome
    if not len(rows):
        return None
    all_names = cells.names

    # All that the other columns tell is read first, since their memory goes to the predictors.
    beside = cells.select([*roles.by, *filter(None, [roles.compare])]).take(rows)
    by = markers = confounds = existing_score = prices = costs = None
    blocks: Blocks = {}
    with inquiry.step():
        by = subgroups(beside, roles.by, roles.missing, roles.ordered)
    with inquiry.step():
        confounds = read_confounds(cells, rows, roles)
    unused = unused_levels(cells, rows, roles)
    with inquiry.step():
        markers = read_markers(cells, rows, roles, options)
    with inquiry.step():
        existing_score = read_existing_score(beside, roles.compare, roles.missing, roles.ordered)
    with inquiry.step():
        blocks = find_blocks(all_names, options.block)
        if options.costs is not None:
            prices = read_costs(options.costs, all_names, blocks, options)
    written = how_written(cells, list(roles.numeric))
    typed, room, at_limit = read_predictors(cells, rows, roles, options)

    grouping, order = Grouping(), Order()
    with inquiry.step():
        if options.target and outcome is not None:
            refuse_follow_up(typed, outcome, family_of(outcome).abilities.timed)
    with inquiry.step():
        found = sample.frequencies.named_groups(groups_of(typed, len(rows), roles))
        if outcome is not None and outcome.people is not None and found.codes is not None:
            found = replace(found, codes=link([found.codes, outcome.people]))
        check_groups(found, roles.groups.column)
        grouping = found
    with inquiry.step():
        order = order_of(typed, grouping, outcome, roles)
        if outcome is not None and order.column and family_of(outcome).abilities.timed:
            outcome, assumed = with_entries(outcome, order.column, typed.columns, options.time_unit)
            inquiry.findings += assumed
    uses = {key.name: "groups" for key in grouping.keys if not key.measured}
    if order.column and order.column not in typed.variables:
        uses.setdefault(order.column, "order")
    checked = check_columns(typed, uses, roles.keep)
    inquiry.findings += [*grouping.findings, *order.findings, *checked.findings, *at_limit]
    if options.groups is None:
        inquiry.findings += say.few_groups_findings(checked.variables)
    if options.weights is None:
        inquiry.findings += say.weight_findings(typed.variables_but(typed.declared))

    names = list(checked.variables)
    with inquiry.step():
        costs = None if prices is None else costs_of(names, blocks, prices)
    if outcome is None:
        return None
    keep = np.array([name in roles.keep for name in names])
    times = outcome.timeline.columns if outcome.timeline else ()
    dataset = Dataset(
        table=assemble(checked.variables, len(rows), room),
        outcome=outcome,
        source_rows=cells.positions[rows],
        recipe=RECIPES[options.protocol],
        groups=grouping.codes,
        group_column=next(iter(grouping.columns), None),
        group_labels=grouping.labels,
        order=order.ranks,
        order_column=order.column,
        compared=existing_score,
        compared_column=roles.compare,
        subgroups=by,
        markers=markers,
        confounds=confounds,
        unused_levels=unused,
        keep=keep if keep.any() else None,
        costs=costs,
        blocks=among(blocks, names),
        rows_dropped=sample.dropped,
        set_aside=checked.set_aside,
        missing_codes={
            name: tuple(roles.missing[name])
            for name in (*names, *roles.confounds, *roles.targets, *roles.side.values(), *times)
            if name in roles.missing
        },
        written=written,
        findings=tuple(inquiry.findings),
    )
    dataset = with_order_of(options.cv, sample.frequencies.expand(dataset))
    held_back = 0 if sample.test is None else len(sample.test)
    return replace(dataset, design=design_of(dataset, roles, held_back, options.cv))
