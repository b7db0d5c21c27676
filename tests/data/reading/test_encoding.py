"""Text in any encoding is read as it was typed, or its encoding is asked for."""

import pyreadstat
import pytest

from leanfit.data.reading.read import read
from leanfit.errors import InputError
from leanfit.settings import FileOptions
from tests.data.files import CLEAN_VALUES, expected, question, texts, with_column
from tests.data.plain import clean, dataset, found, values


def test_an_old_encoding_is_named_and_can_be_replaced(saved):
    path = saved(with_column(["Łódź", "Brno"]).encode("cp1250"))
    assert values(dataset(path, encoding="cp1250").table)["x"][0] == "Łódź"
    data = dataset(saved(with_column(["Zürich €", "Genève"]).encode("cp1252")))
    assert values(data.table)["x"][:2] == ["Zürich €", "Genève"]
    assert "cp1252" in data.findings[0].message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("cell", ["−3", "₹5", "€5", "≥5", "charset=cp1252 é"])
def test_a_lone_sign_is_read_as_typed(saved, cell, encoding):
    path = saved(("a,b\n" + "1,2\n" * 50 + f"1,{cell}\n").encode(encoding))
    cells = read(path, ["a"], FileOptions())
    assert (cells.columns["b"][-1].as_py(), cells.findings) == (cell, ())


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16-le", "utf-16-be"])
def test_the_only_accent_comes_many_parts_into_the_file(saved, monkeypatch, encoding):
    monkeypatch.setattr("leanfit.data.reading.encoding.PART_BYTES", 2**12)
    sites = ["Oslo", "Bern"] * 1500 + ["Genève"]
    content = "\ufeff" * ("16" in encoding) + clean(3001, site=sites).to_csv(index=False)
    data = dataset(saved(content.encode(encoding)))
    assert values(data.table)["site"] == sites
    assert (("encoding",) in found(data)) == (encoding == "cp1252")


def test_a_huge_file_that_is_not_unicode_only_far_down_gets_a_message(saved, monkeypatch):
    monkeypatch.setattr("leanfit.data.reading.encoding.SAMPLE_BYTES", 2**12)
    sites = ["Oslo", "Bern"] * 1500 + ["Genève"]
    content = clean(3001, site=sites).to_csv(index=False)
    assert values(dataset(saved(content.encode())).table)["site"] == sites
    with pytest.raises(InputError, match="--encoding"):
        dataset(saved(content.encode("cp1252")))
    assert (
        values(dataset(saved(content.encode("cp1252")), encoding="cp1252").table)["site"] == sites
    )


@pytest.mark.parametrize("accent", [0, 1500, 3000])
def test_parts_that_are_utf8_by_chance_are_read_like_the_rest(saved, monkeypatch, accent):
    monkeypatch.setattr("leanfit.data.reading.encoding.PART_BYTES", 2**12)
    sites = ["Oslo", "CAFÉ”"] * 1500
    sites.insert(accent, "Genève")
    data = dataset(saved(clean(3001, site=sites).to_csv(index=False).encode("cp1252")))
    assert values(data.table)["site"] == sites


@pytest.mark.parametrize(
    ("encoding", "writing", "name"),
    [
        ("gbk", "Simplified Chinese", "结局"),
        ("shift_jis", "Japanese", "転帰、死亡"),
        ("euc_kr", "Korean", "결과"),
        ("big5", "Traditional Chinese", "結局"),
        ("cp1251", "Cyrillic", "исход"),
        ("cp1250", "Central European", "śmierć"),
        ("cp1254", "Turkish", "yaş"),
        ("cp1253", "Greek", "έκβαση"),
        ("cp1255", "Hebrew", "תוצאה"),
        ("cp1256", "Arabic", "نتيجة"),
        ("mac_roman", "Western European, from an old Mac", "décès"),
    ],
)
def test_text_of_another_country_is_a_question(saved, encoding, writing, name):
    path = saved(clean().rename(columns={"y": name}).to_csv(index=False).encode(encoding))
    asked = question(path, name)
    (answer,) = (one for one in asked.answers if one.label == f"The text is {writing}")
    assert values(dataset(path, target=name, **answer.options).table) == CLEAN_VALUES


def test_spss_in_korean(tmp_path):
    path = tmp_path / "a.sav"
    pyreadstat.write_sav(clean(site=["QQQQ", "Oslo"] * 30), path)
    path.write_bytes(path.read_bytes().replace(b"QQQQ", "서울".encode("euc-kr")))
    for encoding in "euc-kr", "EUC_KR", "cp949":
        assert texts(path, encoding=encoding)["site"][:2] == ["서울", "Oslo"]
    assert question(path).kind == "which-encoding"


@pytest.mark.parametrize("encoding", [None, "latin-1", "cp1252"])
def test_the_encoding_of_an_old_stata_file(tmp_path, encoding):
    clean(30, site=["Genève", "Oslo"] * 15).to_stata(tmp_path / "a.dta", version=114)
    data = dataset(tmp_path / "a.dta", encoding=encoding)
    assert values(data.table)["site"][:2] == ["Genève", "Oslo"]


def test_an_old_encoding_in_a_sas_label(frame, tmp_path):
    path = tmp_path / "a.xpt"
    pyreadstat.write_xport(frame, path, column_labels={"age": "GrXsse"})
    path.write_bytes(path.read_bytes().replace(b"GrXsse", "Grösse".encode("cp1252")))
    with pytest.raises(InputError, match="--encoding"):
        dataset(path)
    assert values(dataset(path, encoding="cp1252").table) == expected(frame)
