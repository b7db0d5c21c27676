"""New rows are read as the training rows were."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from leanfit.data.reading.read import read
from leanfit.data.table import Variable
from leanfit.data.values.conform import conform
from leanfit.errors import InputError
from leanfit.settings import FileOptions
from tests.data.files import DOSE, cells_of
from tests.data.plain import clean, dataset, values

SITE = Variable("Study site", "categorical", 0, ("south", "North", "-", "1"))
GRADE = Variable("grade", "categorical", 0, ("1", "2"), (1.0, 2.0))


def conformed(source, *wanted, missing=None, optional=()):
    return conform(cells_of(source, *wanted), wanted, missing or {}, optional)


def test_variables_are_found_in_any_order_and_spelling(saved):
    path = saved("study_site;other;DOSE\n NORTH ;<5;1,5\neast;x;-\n1.0;y;1,200\nNA;z;-999\n")
    table = conformed(path, DOSE, SITE, missing={"dose": ("-999",)})
    assert values(table) == {
        "dose": [1.5, None, 1.2, None],
        "Study site": ["North", "east", "1", None],
    }
    assert table.variables[1].levels == (*SITE.levels, "east")


def test_what_a_cell_means_does_not_depend_on_its_neighbours(saved):
    table = conformed(saved("Study site,grade\n-,-\n"), SITE, GRADE)
    assert values(table) == {"Study site": ["-"], "grade": [None]}


def test_numbered_levels_are_matched_by_value():
    table = conformed(pd.DataFrame({"grade": ["2.0", "7", "high", "-"]}), GRADE)
    assert values(table)["grade"] == ["2", "7", "high", None]
    np.testing.assert_array_equal(table.variables[0].level_numbers, [1, 2, 7, np.nan])


def test_truth_values_and_genotypes():
    flag = Variable("flag", "categorical", 0, ("FALSE", "TRUE"))
    gene = Variable("gene", "categorical", 1, ("AA", "Aa"))
    table = conformed(pd.DataFrame({"flag": [True, False], "gene": ["Aa", "aa"]}), flag, gene)
    assert table.codes.tolist() == [[1, 1], [0, 2]]


@pytest.mark.parametrize(
    ("content", "doses"),
    [
        ("dose\n1,5\n2,5\n", [1.5, 2.5]),
        ('dose\n1\n""\n2\n', [1, None, 2]),
        ('"dose"\n"1",5\n"2",6\n', [5, 6]),
        ("Doses\ndose\nmg\n1\n2\n", [1, 2]),
        ("dose,other\n3,a\n,\n4,b\n,\n", [3, 4]),
        ("name,dose\nAnn Lee,3\nBo Kim,\n", [3, None]),
        ("dose,other\n3,a\n", [3]),
        ("dose\n", []),
    ],
)
def test_small_files(saved, content, doses):
    assert values(conformed(saved(content), DOSE)) == {"dose": doses}


def test_a_row_of_blanks_is_a_case_in_a_file_of_only_the_variables(saved):
    table = conformed(saved("dose,grade\n1,1\n,\n"), DOSE, GRADE)
    assert values(table) == {"dose": [1, None], "grade": ["1", None]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("dosis,grade\n1,1\n", "needs 'dose'.*Did you mean 'dosis'"),
        ("dose,grade\n1,1\n~5,2\n", r"row 2 \(line 3\), column dose holds '~5'"),
        ("dose,grade\nhigh,1\n2,2\n", "row 1 .* holds 'high'"),
        ("dose,other\nhigh,a\n2,b\n", "row 1 .* holds 'high'"),
        ("dose,other\n1,a\nhigh,b\n", "row 2 .* holds 'high'"),
        ("dose\n1\nhigh\n", "row 2 .* holds 'high'"),
    ],
)
def test_faults_in_new_rows(saved, content, message):
    with pytest.raises(InputError, match=message):
        conformed(saved(content), DOSE)


def test_an_optional_column_may_be_absent():
    table = conformed(pd.DataFrame({"grade": [1]}), GRADE, DOSE, optional=["dose"])
    assert values(table) == {"grade": ["1"], "dose": [None]}
    assert len(conformed(clean())) == 60


def test_reading_and_writing_new_rows_loads_no_solver(saved):
    script = (
        "import sys, leanfit.data.values.conform, leanfit.data.reading.read, leanfit.data.write; "
        "print({'numba', 'sklearn', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_codes_stay_apart_in_new_rows_that_do_not_show_them_to_be_codes(saved):
    wanted = dataset(clean(dx=["V10", "428", "428.0"] * 20), only="dx").table.variables
    new = read(saved("dx\n428\n428.0\n428\n"), ["dx"], FileOptions())
    assert values(conform(new, wanted, {})) == {"dx": ["428", "428.0", "428"]}
