"""A mistyped number is pointed out by its column and row."""

import pytest

import leanfit
from tests.tables import clinic, kinds, quick


@pytest.mark.parametrize(("column", "protocol"), [("dose", "classic"), ("y", "default")])
def test_a_mistyped_number_that_is_not_held_is_pointed_out(column, protocol):
    table = clinic(80, "regression")
    table.loc[3, column] = 12345.6
    finding = kinds(quick(table, method="kbest", protocol=protocol, numeric="y"))["outlier"]
    assert finding.variables == (column,)
    assert finding.message.startswith(f"{column} in data row 4 ")


def test_a_mistyped_outcome_among_new_rows_is_pointed_out():
    table = clinic(160, "regression")
    table.loc[100, "y"] = 12345.6
    validated = leanfit.validate(quick(table[:80], method="kbest").model(), table[80:])
    (finding,) = (one for one in validated.findings if one.kind == "outlier")
    assert finding.message.startswith("y in data row 21 ")


def test_a_mistyped_outcome_is_named_though_it_holds_far_from_all_the_variance():
    table = clinic(400, "regression")
    table.loc[7, "y"] = 70
    assert "y in data row 8" in kinds(quick(table, method="lasso", numeric="y"))["outlier"].message
