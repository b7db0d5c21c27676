"""A report tells the reader which options to give."""

import shlex

from leanfit.report.text.command import as_fields, command, with_rule
from leanfit.settings import Options
from leanfit.study.rules import BEST, NONE, Rule
from tests.report.tables import patients


def test_the_command_follows_the_rule_where_an_option_can():
    given = Options.parse(
        target="a b", rule="one-se", no_header=True, transpose=False, join="/x/b.csv"
    )
    shell = with_rule(command("/x/a.csv", given), Rule("within", 0.07))
    assert shlex.split(shell)[2:] == [
        *("a.csv", "--no-header", "--no-transpose", "--join", "b.csv"),
        *("--target", "a b", "--tolerance", "7%"),
    ]
    python = command(patients(), Options.parse(target="y", tolerance="3%"))
    assert with_rule(python, BEST) == "leanfit.run(data, target='y', rule='best')"
    limited = command("a.csv", Options.parse(target="y", max_size=3))
    assert with_rule(limited, BEST) is with_rule(shell, NONE) is None
    assert with_rule("leanfit demo heart", BEST) is None


def test_an_answer_is_told_in_the_words_of_the_apps_fields():
    assert as_fields({"family": "ordinal", "categorical": ["ward"], "groups": None}) == (
        "set “Kind of outcome” to Ordered grades, and add ward to “Columns of categories”, "
        "and clear “Rows that belong together”"
    )
