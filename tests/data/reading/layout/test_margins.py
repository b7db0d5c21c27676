"""Totals and summaries are skipped, and rows that only look like them are kept."""

import pytest

from leanfit.data.reading.read import read
from leanfit.settings import FileOptions
from tests.data.files import AGES, HEADER, PEOPLE, ROWS, SAMPLES, columns, text
from tests.data.plain import clean, dataset, values


@pytest.mark.parametrize(
    "row", [["44", "2.5", "total", "1"], ["44", "", "", "1"], ["44", "2.5", "average", "0"]]
)
@pytest.mark.parametrize("place", [0, 12])
def test_an_odd_first_or_last_row_is_still_data(saved, row, place):
    data = dataset(saved(text([HEADER, *ROWS[:place], row, *ROWS[place:]])))
    assert values(data.table)["age"] == [*AGES[:place], 44, *AGES[place:]]


def test_subtotals_are_skipped_only_if_they_add_up(saved):
    frame = clean(40, site=["Total", "Subtotal", "Partial", "None"] * 10)[
        ["site", "age", "dose", "y"]
    ]
    sheet = frame[:0].to_csv(index=False)
    for block in frame[:3], frame[3:25], frame[25:]:
        sheet += block.to_csv(index=False, header=False)
        sheet += f"Subtotal,{block.age.sum()},{block.dose.sum():.2f},{block.y.sum()}\n"
    data = dataset(saved(sheet))
    assert values(data.table) == frame.drop(columns="y").to_dict("list")
    assert [finding.message for finding in data.findings] == [
        "Skipped 3 rows of subtotals (from line 5)."
    ]


@pytest.mark.parametrize("name", ["Max", "Min", "All", "N"])
def test_a_last_row_that_is_only_named_like_a_summary_is_data(saved, name):
    content = PEOPLE.to_csv() + f"{name},44,5.5,,\n"
    assert len(read(saved(content), ["age"], FileOptions())) == 31


def test_summaries_are_skipped_but_scored_when_every_row_is_asked_for(saved):
    rows = f"Max,{PEOPLE.age.max()},{PEOPLE.dose.max()},,\nSD,17.2,0.9,,\nSource: ours\n"
    path = saved(PEOPLE.to_csv() + rows)
    assert len(read(path, ["age"], FileOptions())) == 30
    cells = read(path, ["age"], FileOptions(), every_row=True)
    assert columns(cells)["sample"] == [*SAMPLES, "Max", "SD"]
    assert "Kept 2 rows that may be totals" in cells.findings[-1].message
