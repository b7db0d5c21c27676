"""What R saves gives the table that another format would."""

import shutil
import subprocess

import numpy as np
import pytest
import rdata

from leanfit.data.cells import as_text
from leanfit.data.reading.read import read
from leanfit.errors import InputError
from leanfit.settings import FileOptions
from tests.data.files import for_r
from tests.data.plain import dataset

needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
SCRIPT = """
d <- data.frame(x = c(1.5, 2.5, 4), y = c(0L, 1L, NA))
d$seen <- strptime(c("2020-01-31 08:30", NA, "2021-03-01 00:00"), "%Y-%m-%d %H:%M", "UTC")
d$sex <- structure(
  c(2, 1, 9), labels = c(male = 1, female = 2, refused = 9), na_values = 9, label = "Sex at birth",
  class = c("haven_labelled_spss", "haven_labelled", "vctrs_vctr", "double"))
d$pay <- structure(c(10, -8, 30), na_range = c(-9, -1), class = c("haven_labelled_spss", "double"))
d$s <- structure(cbind(time = c(5, 6, 7), status = c(1, 0, 1)), type = "right", class = "Surv")
d$one <- list(1, NULL, 3)
d$drugs <- I(list(c("a", "b"), character(), "c"))
d$fits <- list(lm(dist ~ speed, cars), NULL, sum)
saveRDS(d, "alone.rds")
fit <- glm(am ~ wt, binomial, mtcars)
double <- compiler::cmpfun(function(x) 2 * x)
place <- new.env(); bytes <- as.raw(1:3); number <- 1i; link <- y ~ x
save(fit, double, place, bytes, number, link, d, file = "workspace.RData")
saveRDS(list(fit = fit, data = d), "list.rds")
saveRDS(double, "function.rds")
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("r")
    (folder / "save.R").write_text(SCRIPT)
    subprocess.run(["Rscript", "save.R"], cwd=folder, check=True)
    return folder


@needs_r
@pytest.mark.parametrize("name", ["alone.rds", "workspace.RData", "list.rds"])
def test_every_kind_of_column_beside_any_other_object(folder, name):
    cells = read(folder / name, ["y"], FileOptions())
    assert {name: as_text(column).to_pylist() for name, column in cells.columns.items()} == {
        "x": ["1.5", "2.5", "4"],
        "y": ["0", "1", ""],
        "seen": ["2020-01-31 08:30:00", "", "2021-03-01"],
        "sex": ["female", "male", ""],
        "pay": ["10", "", "30"],
        "s.time": ["5", "6", "7"],
        "s.status": ["1", "0", "1"],
        "one": ["1", "", "3"],
        "drugs": ["a; b", "", "c"],
    }
    assert cells.value_labels == {"sex": {1: "male", 2: "female", 9: "refused"}}
    assert cells.column_labels == {"sex": "Sex at birth"}
    assert [(one.kind, one.variables) for one in cells.findings] == [("nested", ("fits",))]


@needs_r
def test_a_file_with_no_table(folder):
    with pytest.raises(InputError, match="holds no data frame"):
        read(folder / "function.rds", [], FileOptions())


def test_an_r_file_of_several_tables(frame, tmp_path):
    rdata.write_rda(tmp_path / "a.RData", {"all": for_r(frame), "early": for_r(frame[:20])})
    with pytest.raises(InputError, match=r"(?s)'all' and 'early' each hold.*--sheet all"):
        dataset(tmp_path / "a.RData")
    assert len(dataset(tmp_path / "a.RData", sheet="early").table) == 20


@needs_r
def test_the_classes_that_r_itself_saves(tmp_path):
    script = (
        'd <- data.frame(f = factor(c("b", NA), c("b", "a"), ordered = TRUE),'
        'row.names = c("p", "q"),'
        'seen = as.Date(c("2020-01-31", NA)), stay = as.difftime(c(12, NA), units = "hours"));'
        "d$z <- scale(c(0, 2), scale = FALSE);"
        'd$big <- structure(c(2, -0), class = "integer64"); saveRDS(d, "a.rds")'
    )
    subprocess.run(["Rscript", "-e", script], cwd=tmp_path, check=True)
    cells = read(tmp_path / "a.rds", ["f"], FileOptions())
    names, f, seen, stay, z, big = (as_text(it).to_pylist() for it in cells.columns.values())
    assert (names, f, stay, z) == (["p", "q"], ["b", ""], ["0.5", ""], ["-1", "1"])
    assert (seen[0][:10], seen[1], big) == ("2020-01-31", "", [str(2**62), ""])
    assert (cells.declared_orders, cells.durations) == ({"f": ("b", "a")}, {"stay"})


@needs_r
def test_rs_time_series_and_a_sequence_whose_length_is_damaged(tmp_path):
    script = (
        "d <- data.frame(i = 1:12, x = ts(12:1 / 2, start = 2001));"
        'saveRDS(d, "a.rds", compress = FALSE)'
    )
    subprocess.run(["Rscript", "-e", script], cwd=tmp_path, check=True)
    path = tmp_path / "a.rds"
    assert read(path, [], FileOptions()).columns["x"].to_pylist()[:2] == [6, 5.5]
    length, vast = (np.array([n, 1, 1], ">f8").tobytes() for n in (12, 2e9))
    path.write_bytes(path.read_bytes().replace(length, vast))
    with pytest.raises(InputError, match="damaged"):
        read(path, [], FileOptions())
