"""The query is run in each database that is free to install, and parsed for the others."""

import datetime
import sqlite3

import duckdb
import pandas as pd
import pytest
import sqlglot
from msgspec.structs import replace

from leanfit import InputError
from leanfit.data.table import Written
from leanfit.model.export.sql.dialects import find_dialect
from tests.model.examples import (
    AWKWARDLY_NAMED,
    CLINIC,
    IMPUTING,
    POINTS,
    SHAPED,
    categorical,
    model,
    numeric,
    random_rows,
    wide,
)
from tests.model.export.cases import (
    BLANK_NUMBER,
    CASES,
    CODED,
    EXTREMES,
    FLAGS,
    NUMERALS,
    THOUSANDS,
    WIDE,
    assert_agrees,
    each_case,
)

TYPES = {str: "TEXT", float: "DOUBLE PRECISION", int: "INTEGER", bool: "BOOLEAN"}
TYPES |= {datetime.date: "DATE", datetime.datetime: "TIMESTAMP", datetime.timedelta: "INTERVAL"}


@pytest.fixture(params=["sqlite", "duckdb", "postgres", "mariadb"])
def select(request):
    """Give a function that runs a model's query over some rows, and returns a dict for each."""
    engine = request.param
    if engine in ("postgres", "mariadb"):
        cursor = request.getfixturevalue(engine).cursor()
    else:
        cursor = duckdb.connect() if engine == "duckdb" else sqlite3.connect(":memory:").cursor()
    spoken = "mysql" if engine == "mariadb" else "postgres"

    def literal(value):
        if value is None or isinstance(value, int):
            return "NULL" if value is None else str(value)
        if isinstance(value, datetime.timedelta):
            value = f"{value.days} days {datetime.datetime.min + value % datetime.timedelta(1):%X}"
        return sqlglot.exp.Literal.string(value).sql(spoken)

    def quoted(name):
        return sqlglot.exp.to_identifier(name, quoted=True).sql(spoken)

    def run(fitted, rows, types=None, name="data", **options):
        columns = []
        for column in rows[0]:
            kind = next((type(row[column]) for row in rows if row[column] is not None), float)
            columns.append(f"{quoted(column)} {(types or {}).get(column, TYPES[kind])}")
        values = ", ".join(f"({', '.join(map(literal, row.values()))})" for row in rows)
        cursor.execute(f"DROP TABLE IF EXISTS {quoted(name)}")
        cursor.execute(f"CREATE TABLE {quoted(name)} ({', '.join(columns)})")
        cursor.execute(f"INSERT INTO {quoted(name)} VALUES {values}")
        query = fitted.export("sql", dialect=engine, **options)
        cursor.execute(query.replace("\r", "\n"))  # as an editor might
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    run.engine = engine
    yield run
    cursor.close()


@each_case
def test_sql(select, fitted, rows):
    found = select(fitted, rows)
    assert_agrees(found, fitted, rows)
    added = list(fitted.results(pd.DataFrame(rows[:1])))
    assert [name for name in found[0] if not name.startswith("lf_")] == [*rows[0], *added]
    predictions = [row[name] for row in found for name in fitted.outputs]
    assert all(isinstance(value, float) for value in predictions)
    assert fitted.link != "logit" or all(0 < value < 1 for value in predictions)


@pytest.mark.parametrize("name", ["binary", "regression", "multiclass", "points", "clinic"])
def test_reasons(select, name):
    fitted = CASES[name][0]
    rows = random_rows(fitted, 30)
    assert_agrees(select(fitted, rows, reasons=3), fitted, rows, reasons=3)


def test_many_variables(select):
    # Each database still plans a query of this many variables quickly.
    counts = {"sqlite": 1100, "postgres": 410, "duckdb": 45, "mariadb": 390}
    fitted = wide(counts[select.engine])
    rows = [{name: i % 7 - shift for i, name in enumerate(fitted.names)} for shift in (2, 3)]
    assert_agrees(select(fitted, rows), fitted, rows)


def test_text_gives_null_with_a_note_and_never_a_misreading(select):
    texts = ["12 kg", "1,200", "10-20", "1.2.3", "Infinity", "90+", "3+4", "2E", "E10", "+", ".."]
    texts += ["1e2e3", "1e2.5", "--3", "+-3", "1..2", ".e3", "<0.05", "1e+-2"]
    found = select(EXTREMES, [{"x": text} for text in texts])
    assert {(row["prediction"], row["notes"]) for row in found} == {
        (None, "not a plain number in x")
    }
    first, second = select(IMPUTING, BLANK_NUMBER)
    assert_agrees([first], IMPUTING, BLANK_NUMBER[:1])
    assert (second["prediction"], second["notes"]) == (None, "blank that needs imputing in a")
    assert "iterative imputation" in IMPUTING.export("sql")


def test_an_exposure_that_is_blank_or_negative_gives_null(select):
    fitted = model(link="log", exposure="years")
    found = select(fitted, [{"years": None}, {"years": -1.0}])
    assert [(row["prediction"], row["notes"]) for row in found] == [
        (None, "blank exposure in years"),
        (None, "negative exposure in years"),
    ]


def test_the_type_that_holds_a_level_or_a_code_does_not_matter(select):
    rows = [{"x": 0.5}, {"x": 1.0}, {"x": -9.0}]
    assert_agrees(select(NUMERALS, rows, {"x": "NUMERIC(3,2)"}), NUMERALS, rows)
    fitted, rows = replace(EXTREMES, missing_codes={"x": ("-99.9",)}), [{"x": -99.9}, {"x": 0.3}]
    single = "FLOAT" if select.engine == "mariadb" else "REAL"
    assert_agrees(select(fitted, rows, {"x": single}), fitted, rows)


def test_the_training_table_is_read_as_it_was_written(select):
    days = model(numeric("day of visit", 1e-3, 19000, sd=1e5), link="identity")
    days = replace(
        days, written=Written(headers={days.names[0]: "day of\nvisit"}, dates=days.names)
    )
    dates = [datetime.date(*day) for day in ((2024, 2, 29), (2024, 3, 1), (1899, 12, 31))]
    for cells in ([*dates, None], [datetime.datetime(2023, 1, 31, 17, 45, 30)]):
        rows = [{"day of\nvisit": cell} for cell in cells]
        assert_agrees(select(days, rows), days, rows)
    if select.engine != "mariadb":  # it has no intervals
        stay = replace(days, written=Written(durations=days.names))
        spans = [datetime.timedelta(days=n) for n in (0, 0.25, 1, 3.5, 400.125)]
        rows = [{days.names[0]: span} for span in spans]
        assert_agrees(select(stay, rows), stay, rows)

    rows = [{"x": x} for x in ("22.739", "-122.739", "0.739", "-0.739", "1022.739", "22.73")]
    found = [row["prediction"] is None for row in select(THOUSANDS, rows)]
    assert found == [True, True, False, False, False, False]


def test_a_time_is_read_in_utc_or_not_at_all(select):
    days = model(
        numeric("x", 1.0), link="identity", intercept=(0.0,), written=Written(dates=("x",))
    )
    zones = ("Z", "+00", "+00:00", "-05:00", "+05:00")
    found = select(days, [{"x": f"1970-01-02T06:00:00{zone}"} for zone in zones])
    assert [row["prediction"] for row in found] == [1.25, 1.25, 1.25, None, None]


def test_an_interval_may_hold_months_or_run_backwards(select):
    written = Written(durations=("x",))
    stay = model(numeric("x", 1.0), link="identity", intercept=(0.0,), written=written)
    found = select(stay, [{"x": "2 months 3 days"}, {"x": "-06:00:00"}])
    expected = [None, None] if select.engine == "mariadb" else [63, -0.25]
    assert [row["prediction"] for row in found] == expected


def test_long_lists_of_levels_and_a_class_with_a_line_break(select):
    codes = categorical("code", {f"c{i}": i / 1000 for i in range(1001)})
    fitted, rows = model(codes), [{"code": code} for code in ("c0", "c1000", "c")]
    assert_agrees(select(fitted, rows), fitted, rows)
    fitted = model(link="softmax", classes=("a\nb", "c"), intercept=(1.0, 0.0))
    assert select(fitted, [{"x": 1}])[0]["prediction"] == "a\nb"


def test_a_wide_model_does_not_take_a_part_of_a_level_for_the_level(select):
    numbers = wide(41)
    fitted = model(*numbers.variables, categorical("x", {"a|b": 1, "c": 2, "d": 3}))
    rows = [dict.fromkeys(numbers.names, 0.0) | {"x": "a"}]
    assert "unseen level in x" in select(fitted, rows)[0]["notes"]


def test_equal_reasons_come_in_the_models_order(select):
    fitted, rows = model(numeric("a", 0.3), numeric("b", 0.1)), [{"a": 1.0, "b": 3.0}]
    [found] = select(fitted, rows, reasons=2)
    assert (found["reason_1"], found["reason_2"]) == ("a", "b")


def test_a_csv_whose_yes_and_no_duckdb_loads_as_booleans(tmp_path):
    file = tmp_path / "rows.csv"
    file.write_text("partner,angina,sugar\nYes,Y,1\nNo,N,0\n")
    with duckdb.connect() as connection:
        connection.read_csv(str(file)).create("data")
        found = connection.execute(FLAGS.export("sql")).fetchall()
    assert found[0][0] is True
    assert [row[-2] for row in found] == pytest.approx(FLAGS.predict(file))


def test_it_fails_on_a_table_that_lacks_a_variable(select):
    with pytest.raises(Exception, match="visits"):
        select(CODED, [{"other": 1}])


def test_it_names_its_table_and_its_key_and_replaces_no_column(select):
    fitted, rows = model(numeric("prediction", 1.0)), [{"id": 7, "prediction": 1}]
    [found] = select(fitted, rows, name='my "a.b"', table='"my ""a.b"""', key="id")
    assert list(found) == ["id", "prediction_2", "notes"]
    assert 'FROM "sales"."2024; --"' in EXTREMES.export("sql", table="sales.2024; --")


def test_a_level_takes_one_line():
    lines = CLINIC.export("sql").splitlines()
    assert [line.split() for line in lines if line.count("WHEN 'sharp'")] == [
        ["WHEN", "'sharp'", "THEN", "1.6"]
    ]
    assert sum(line.count('"pain"') for line in lines) == 1


@pytest.mark.parametrize("dialect", ["tsql", "bigquery", "snowflake", "spark", "oracle"])
def test_the_other_dialects_parse_and_keep_text_as_text(dialect):
    dated = replace(SHAPED["multiclass"], written=Written(dates=("age",)))
    for fitted in (dated, SHAPED["survival"], POINTS, AWKWARDLY_NAMED):
        [tree] = sqlglot.parse(fitted.export("sql", dialect=dialect, reasons=1), dialect)
        columns = {column.name for column in tree.find_all(sqlglot.exp.Column)}
        assert set(map(find_dialect(dialect).column_name, fitted.names)) <= columns
        assert tree.selects[-1].alias == "notes"


def test_bigquery_gets_no_sign_that_it_refuses_in_a_name():
    fitted = replace(SHAPED["multiclass"], classes=("a/b", "a.b", "c (d)"))
    [tree] = sqlglot.parse(fitted.export("sql", dialect="bigquery"), "bigquery")
    names = [column.alias for column in tree.selects[2:-1]]
    assert names == ["prediction_a_b", "prediction_a_b_2", "prediction_c _d_"]
    assert "t.`Sepal_Length`" in model(numeric("Sepal.Length", 1)).export("sql", dialect="bigquery")


def test_oracle_gets_its_settings_and_under_1000_columns():
    fitted = replace(wide(260), missing_codes={f"v_{i}": ("-9",) for i in range(260)})
    query = fitted.export("sql", dialect="oracle")
    assert "NLS_NUMERIC_CHARACTERS" in query
    assert 260 + query.count(" AS lf_") < 1000


def test_sql_server_gets_no_case_nested_over_10_deep():
    def depth(node):
        deepest = max(map(depth, node.iter_expressions()), default=0)
        return deepest + isinstance(node, sqlglot.exp.Case)

    for fitted in (CLINIC, SHAPED["multiclass"]):
        query = fitted.export("sql", dialect="sqlserver", reasons=1)
        assert "N'–'" in query  # without the N, other scripts would become question marks
        assert depth(sqlglot.parse_one(query, "tsql")) <= 10


@pytest.mark.parametrize(
    ("fitted", "options", "message"),
    [
        (WIDE, {"format": "sql"}, "2,500 columns.*1,664"),
        (wide(1001), {"format": "sql", "dialect": "oracle"}, "Oracle is 1,000"),
        (
            model(numeric("a.b", 1), numeric("a/b", 1)),
            {"format": "sql", "dialect": "bigquery"},
            "'a.b' and 'a/b'",
        ),
        (model(numeric("a", 1), numeric("A", 1)), {"format": "sql"}, "'a' and 'A'"),
        (model(*(numeric("x" * 63 + end, 1) for end in "ab")), {"format": "sql"}, "63 bytes"),
        (EXTREMES, {"format": "sql", "table": ""}, "--table"),
        (EXTREMES, {"format": "pmml"}, "sql, python, r, xlsx, latex"),
        (EXTREMES, {"format": "sql", "dialect": "db2"}, "mysql, sqlserver"),
        (EXTREMES, {"format": "latex", "reasons": 2}, "--reasons: .* format sql"),
        (wide(101), {"format": "sql", "reasons": 2}, "at most 100 variables"),
    ],
)
def test_what_cannot_be_exported_gets_a_message(fitted, options, message):
    with pytest.raises(InputError, match=message):
        fitted.export(**options)
