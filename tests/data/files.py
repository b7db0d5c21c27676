"""Small tables in the forms that people save them, and ways to look at what was read."""

import csv
import io
import zipfile

import pandas as pd
import pyreadstat
import rdata

import leanfit
from leanfit.data.cells import as_text
from leanfit.data.reading.read import read
from leanfit.data.table import Variable
from leanfit.settings import FileOptions
from tests.data.plain import clean

# This table of twelve rows is written out, so that a test can state each cell that it expects.
AGES = [34, 51, 29, 62, 45, 38, 70, 23, 57, 41, 66, 31]
DOSES = [1.5, 2.25, 0.5, 3.0, 1.75, 2.5, 0.25, 4.5, 3.5, 1.25, 2.75, 0.75]
SITES = ["north", "south", "west"] * 4
Y = [0, 1] * 6
HEADER = ["age", "dose", "site", "y"]
ROWS = [[str(cell) for cell in row] for row in zip(AGES, DOSES, SITES, Y, strict=True)]
TABLE = {"age": AGES, "dose": DOSES, "site": SITES}
DOSE = Variable("dose", "numeric", 0)

CLEAN_VALUES = clean().drop(columns="y").to_dict("list")


def text(rows, separator=",", end="\n"):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, lineterminator=end).writerows(rows)
    return stream.getvalue()


def with_column(cells, separator=","):
    """A file whose column x starts with these cells and goes on with its last two."""
    cells = [*cells, *cells[-2:] * 6][:12]
    return text([["x", "age", "y"], *zip(cells, AGES, Y, strict=True)], separator)


def zipped(content, **others):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in {"study/table.csv": content, **others}.items():
            archive.writestr(name, member)
    return stream.getvalue()


PLAIN = text([HEADER, *ROWS])


def write_arff(frame, path):
    head = (
        "% made up\n@RELATION 'a study'\n\n@attribute age integer\n@attribute 'dose' REAL\n"
        "@attribute site {north, south, west}\n@attribute y {0,1}\n@data\n"
    )
    path.write_text(head + frame.to_csv(index=False, header=False, na_rep="?"))


def for_r(frame):
    """The frame as R would hold it, with a factor and with rows numbered from 1."""
    return frame.assign(site=frame.site.astype(object).fillna("NA").astype("category")).set_axis(
        pd.RangeIndex(1, len(frame) + 1)
    )


WRITERS = {
    "table.arff": write_arff,
    "table.rds": lambda frame, path: rdata.write_rds(path, for_r(frame)),
    "table.RData": lambda frame, path: rdata.write_rda(
        path, {"other": for_r(frame)[["age"]], "study": for_r(frame)}, compression="xz"
    ),
    "table.csv.zip": lambda frame, path: frame.to_csv(path, index=False),
    "table.csv.xz": lambda frame, path: frame.to_csv(path, index=False),
    "table.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "table.ods": lambda frame, path: frame.to_excel(path, index=False, engine="odf"),
    "table.parquet": pd.DataFrame.to_parquet,
    "table.dta": lambda frame, path: frame.to_stata(path, write_index=False),
    "new.dta": pyreadstat.write_dta,
    "table.sav": pyreadstat.write_sav,
    "table.zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "table.xpt": pyreadstat.write_xport,
    "table.csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "really-text.xls": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
}


def expected(frame):
    """What `values` should give for the predictors of this frame."""
    return frame.drop(columns="y").astype(object).where(frame.notna(), None).to_dict("list")


def cells_of(source, *wanted):
    return read(source, [variable.name for variable in wanted], FileOptions())


def texts(source, names=(), **options):
    cells = read(source, names, FileOptions(**options))
    return {name: as_text(column).to_pylist() for name, column in cells.columns.items()}


def question(source, target="y", **options):
    """The one question that the check asks."""
    (asked,) = leanfit.check(source, target, **options).questions
    return asked


# These rows have names, so that they can be transposed and joined.
SAMPLES = [f"S{row}" for row in range(30)]
PEOPLE = clean(30, y=["case", "control"] * 15).set_axis(SAMPLES).rename_axis("sample")


def columns(cells):
    return {name: column.to_pylist() for name, column in cells.columns.items()}
