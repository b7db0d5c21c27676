"""Turn a file or frame and the user's options into the dataset that a study runs on.

The steps are to read the cells, give each column its role, choose the rows and read their outcome
(`sample.py`), read the predictors (`predictors.py`), and find groups and order (`related_rows.py`).
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from leanfit.arrays import Floats
from leanfit.checker.design import design_of
from leanfit.checker.predictors import read_markers, read_predictors
from leanfit.checker.related_rows import find_relations
from leanfit.checker.sample import Sample, choose_sample
from leanfit.data.cells import Cells
from leanfit.data.checking.column_findings import few_groups_findings, weight_findings
from leanfit.data.checking.follow_up import refuse_follow_up
from leanfit.data.checking.variables import check_columns
from leanfit.data.labels import Labels
from leanfit.data.outcome import Outcome
from leanfit.data.reading.codebook import read_labels
from leanfit.data.reading.costs import costs_of, read_costs
from leanfit.data.reading.read import read
from leanfit.data.recipe import RECIPES
from leanfit.data.roles.blocks import Blocks, find_blocks, restricted_to
from leanfit.data.roles.confounds import read_confounds, unused_levels
from leanfit.data.roles.other_columns import read_existing_score
from leanfit.data.roles.resolve import Roles, find_roles
from leanfit.data.table import Dataset, Table
from leanfit.data.timeline.entries import with_clock, with_entries
from leanfit.data.values.assemble import assemble, how_written
from leanfit.data.values.unanswered import unanswered_codes
from leanfit.errors import InputError, Inquiry
from leanfit.families.catalogue import family_of
from leanfit.settings import Options
from leanfit.study.scoring.subgroups import subgroups
from leanfit.study.splits.given import with_order_of

# This is the checked dataset, and the rows that are held back to test on.
Prepared = tuple[Dataset, Cells | None]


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
        # Reading removes the columns from the cells, so the caller's cells are copied.
        cells = cells.select(cells.names)
        if isinstance(source, Cells):
            cells = replace(cells, storage=None)
        roles = with_unanswered(cells, find_roles(cells.names, options, inquiry), inquiry)
        labels = Labels()
        with inquiry.step():
            labels, unused = read_labels(cells, options.labels, options)
            inquiry.findings += unused
        if outcome is None:
            sample, roles = choose_sample(cells, roles, options, inquiry)
        else:
            sample = Sample(cells, np.arange(len(cells)), outcome)
        cells = sample.cells  # Nothing may keep the earlier cells, so that their memory is freed.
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


@dataclass
class _Extras:
    """What the options ask for beside the predictors. Each is empty if absent or in question."""

    subgroups: Table | None = None
    confounds: Table | None = None
    unused_levels: Table | None = None
    markers: Table | None = None
    existing_score: Floats | None = None
    blocks: Blocks = field(default_factory=dict)
    prices: dict[str, float] | None = None


def _read_extras(sample: Sample, roles: Roles, options: Options, inquiry: Inquiry) -> _Extras:
    cells, rows, extras = sample.cells, sample.rows, _Extras()
    beside = cells.select([*roles.by, *filter(None, [roles.compare])]).take(rows)
    with inquiry.step():
        extras.subgroups = subgroups(beside, roles.by, roles.missing, roles.ordered)
    with inquiry.step():
        extras.confounds = read_confounds(cells, rows, roles)
    extras.unused_levels = unused_levels(cells, rows, roles)
    with inquiry.step():
        extras.markers = read_markers(cells, rows, roles, options)
    with inquiry.step():
        extras.existing_score = read_existing_score(
            beside, roles.compare, roles.missing, roles.ordered
        )
    with inquiry.step():
        extras.blocks = find_blocks(cells.names, options.block)
        if options.costs is not None:
            extras.prices = read_costs(options.costs, cells.names, extras.blocks, options)
    return extras


def _dataset(sample: Sample, roles: Roles, options: Options, inquiry: Inquiry) -> Dataset | None:
    """Read and check the sample's other columns, and put them together with its outcome."""
    cells, rows, outcome = sample.cells, sample.rows, sample.outcome
    if not len(rows):
        return None

    # The predictors are read last, since reading them uses up the cells.
    given_columns = tuple(cells.names)
    extras = _read_extras(sample, roles, options, inquiry)
    written = how_written(cells, list(roles.numeric))
    # An estimator's targets are no columns, but their number decides whether a scale can bend.
    targets = roles.targets if roles.targets or outcome is None else outcome.names
    typed, buffer, at_limit = read_predictors(cells, rows, replace(roles, targets=targets), options)

    timed = outcome is not None and family_of(outcome).abilities.timed
    with inquiry.step():
        if options.target and outcome is not None:
            refuse_follow_up(typed, outcome, timed)
    relations = find_relations(typed, len(rows), outcome, sample.frequencies, roles, inquiry)
    grouping, order = relations.grouping, relations.order
    with inquiry.step():
        if outcome is not None and timed and order.column:
            outcome, assumed = with_entries(outcome, order.column, typed.columns, options.time_unit)
            inquiry.findings += assumed

    checked = check_columns(typed, relations.columns_for_splits(typed), roles.keep)
    inquiry.findings += [*grouping.findings, *order.findings, *checked.findings, *at_limit]
    if options.groups is None:
        inquiry.findings += few_groups_findings(checked.variables)
    if options.weights is None:
        inquiry.findings += weight_findings(typed.variables_but(typed.declared))

    names, costs = list(checked.variables), None
    with inquiry.step():
        if extras.prices is not None:
            costs = costs_of(names, extras.blocks, extras.prices)
    if outcome is None:
        return None
    keep = np.array([name in roles.keep for name in names])
    dataset = Dataset(
        table=assemble(checked.variables, len(rows), buffer),
        outcome=outcome,
        source_rows=cells.positions[rows],
        recipe=RECIPES[options.protocol],
        groups=grouping.codes,
        group_column=next(iter(grouping.columns), None),
        group_labels=grouping.labels,
        order=order.ranks,
        order_column=order.column,
        compared=extras.existing_score,
        compared_column=roles.compare,
        subgroups=extras.subgroups,
        markers=extras.markers,
        confounds=extras.confounds,
        unused_levels=extras.unused_levels,
        keep=keep if keep.any() else None,
        costs=costs,
        blocks=restricted_to(extras.blocks, names),
        rows_dropped=sample.dropped,
        given_columns=given_columns,
        set_aside=checked.set_aside,
        missing_codes=_missing_codes_in_use(names, outcome, roles),
        written=written,
        findings=tuple(inquiry.findings),
    )
    dataset = with_order_of(options.cv, sample.frequencies.expand(dataset))
    held_back = 0 if sample.test is None else len(sample.test)
    return replace(dataset, design=design_of(dataset, roles, held_back, options.cv))


def _missing_codes_in_use(
    variables: Sequence[str], outcome: Outcome, roles: Roles
) -> dict[str, tuple[str, ...]]:
    """Return the codes for "not measured" of the columns that a saved model may read again."""
    times = outcome.timeline.columns if outcome.timeline else ()
    used = (*variables, *roles.confounds, *roles.targets, *roles.side.values(), *times)
    return {name: tuple(roles.missing[name]) for name in used if name in roles.missing}
