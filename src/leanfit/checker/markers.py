"""Read the columns whose added value is wanted. They are read as predictors are, but set apart."""

from dataclasses import replace

from leanfit.arrays import Ints
from leanfit.checker.predictors import read_predictors
from leanfit.data.cells import Cells
from leanfit.data.checking import findings as say
from leanfit.data.checking.variables import check_columns
from leanfit.data.roles.resolve import ColumnOption, Roles
from leanfit.data.table import Table
from leanfit.data.values.assemble import assemble
from leanfit.errors import InputError
from leanfit.findings import Answer, Finding
from leanfit.settings import Options


def read_markers(cells: Cells, rows: Ints, roles: Roles, options: Options) -> Table | None:
    if not roles.markers:
        return None
    alone = replace(
        roles,
        predictors=roles.markers,
        keep=dict.fromkeys(roles.markers, True),  # As in a fixed model, no shape is sought.
        declared=frozenset(roles.markers),
        groups=ColumnOption(),
        order=ColumnOption(),
    )
    own = replace(cells.select(roles.markers), storage=None)
    typed, _, _ = read_predictors(own, rows, alone, options)
    questions = [
        Finding(
            "marker-set-aside",
            (name,),
            f"What {name} adds cannot be measured, since it is set aside as "
            f"{say.WHY_SET_ASIDE[typed.kinds[name]]}.",
            (
                *say.ways_back({name: typed.kinds[name]}, typed.columns),
                Answer("Measure no column's added value", {"added_value": None}),
            ),
            about=("added_value",),
        )
        for name in roles.markers
        if name not in typed.variables
    ]
    if questions:
        raise InputError.asking(questions)
    return assemble(check_columns(typed, {}, {}).variables, len(rows))
