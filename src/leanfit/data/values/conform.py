"""Read new rows as a model's training rows were read."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from leanfit.data.cells import Cells, in_threads, is_number
from leanfit.data.names import Names
from leanfit.data.spelling import is_blank_number
from leanfit.data.table import BLANK, Table, Variable
from leanfit.data.values.assemble import assemble, gather
from leanfit.data.values.columns import Column, MissingCodes, as_levels, read_columns
from leanfit.data.values.levels import Levels, match_levels, recode, text_levels
from leanfit.data.values.numbers import as_number
from leanfit.data.values.text_column import TextColumn
from leanfit.data.values.ticks import as_ticks
from leanfit.data.values.words_among_numbers import for_a_fixed_model
from leanfit.data.wording import listing, quoted
from leanfit.errors import InputError


def conform(
    cells: Cells,
    wanted: Sequence[Variable],
    missing_codes: MissingCodes,
    optional: Collection[str] = (),
    at_limit: dict[str, int] | None = None,
) -> Table:
    """Read the wanted variables, in order and under their own names.

    A categorical one has the wanted levels first, then those never seen. If the wanted levels
    are numbers, `level_numbers` covers them all, with NaN for text. An absent `optional` column
    is all blank.
    """
    found = _find_variables(cells, wanted, optional)
    blank = pa.chunked_array([pa.nulls(len(cells), pa.float64())])
    given = {
        v.name: _in_form_of(v, cells, found[v.name]) if v.name in found else blank for v in wanted
    }
    variables = {variable.name: variable for variable in wanted}
    numeric = {variable.name for variable in wanted if variable.kind == "numeric"}
    categorical = variables.keys() - numeric
    # Among levels of text, `-` is a level and 1e3 is a name, even in a file with no other text.
    worded = {name for name in categorical if variables[name].level_numbers is None}
    single = {name for name in categorical if not variables[name].ticks}

    def read(batch: Cells) -> dict[str, Column]:
        columns = read_columns(batch.without(worded), missing_codes, numeric, categorical, at_limit)
        for name in worded.intersection(batch.names):
            spellings = TextColumn(batch, name, missing_codes.get(name, ())).spellings
            if ticks := variables[name].ticks:
                columns[name] = as_ticks(spellings, ticks.separator)
            else:
                columns[name] = text_levels(spellings, variables[name].levels)
        for name in single.intersection(batch.names):
            columns[name] = _known_first(as_levels(columns[name]), variables[name])
        return {name: columns[name] for name in batch.names}

    batches = replace(cells, columns=given, other_forms={}).drain(list(given))
    buffer = np.empty((len(cells), len(numeric)), order="F")
    try:
        return assemble(gather(in_threads(read, batches), buffer), len(cells), buffer)
    except InputError as error:
        raise InputError.asking(for_a_fixed_model(error.questions)) from None


def _find_variables(
    cells: Cells, wanted: Sequence[Variable], optional: Collection[str]
) -> dict[str, str]:
    """Find each variable's column. No column serves two variables."""
    found = {v.name: v.name for v in wanted if v.name in cells.columns}
    spare = Names(name for name in cells.names if name not in found)
    sought = Names(v.name for v in wanted if v.name not in found)
    for variable in wanted:
        column = None if variable.name in found else spare.get(variable.name)
        if column is not None and sought.get(column) == variable.name:
            found[variable.name] = column
    if lacking := [v.name for v in wanted if v.name not in found and v.name not in optional]:
        raise InputError(
            f"The model needs {listing([quoted(name) for name in lacking])}, which the table "
            f"lacks. {Names(cells.names).hint(lacking[0])}"
        )
    return found


def _in_form_of(variable: Variable, cells: Cells, name: str) -> pa.ChunkedArray:
    """Return a column with value labels: its codes or its labels, whichever the model knows."""
    column = cells.columns[name]
    wants_codes = variable.kind == "numeric" or variable.level_numbers is not None
    other = cells.other_forms.get(name, column)
    if is_number(column) != wants_codes and is_number(other) == wants_codes:
        return other
    return column


def _known_first(levels: Levels, variable: Variable) -> Levels:
    """Recode the levels so that the variable's own come first, and unseen ones follow."""
    labels = list(variable.levels)
    numbers = None if variable.level_numbers is None else list(variable.level_numbers)
    own = levels.numbers or [as_number(label) for label in levels.labels]
    if numbers is None:
        places = match_levels(levels.labels, labels)
    else:
        by_value = {number: place for place, number in enumerate(numbers)}
        places = [by_value.get(number) for number in own]

    codes = []
    for label, number, place in zip(levels.labels, own, places, strict=True):
        if numbers is not None and is_blank_number(label):
            place = BLANK
        elif place is None:
            place = len(labels)
            labels.append(label)
            if numbers is not None:
                numbers.append(number)
        codes.append(place)
    return Levels(labels, recode(levels.codes, codes), None if numbers is None else tuple(numbers))
