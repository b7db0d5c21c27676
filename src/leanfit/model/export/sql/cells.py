"""Read a row's cells in SQL, as `readings.py` describes.

Each column is cast to text and cleaned once, whatever its type in the database.
"""

import string
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from leanfit.data.spelling import tidy
from leanfit.model.export.language import indent
from leanfit.model.export.program import Program
from leanfit.model.export.readings import (
    BLANKS,
    INVISIBLES,
    SPACES,
    LevelReading,
    NumberReading,
    TicksReading,
)
from leanfit.model.export.sql.dialects import COMMON, Branch, Dialect, case, number_literal
from leanfit.model.export.sql.layers import Layers
from leanfit.model.export.sql.times import date_days, duration_days

# This stands for a line feed in a user's text while the query is being indented.
LINE_FEED = "\U0010fffd"
_COLUMNS_PER_VARIABLE = 4  # A variable needs at most so many, with its working columns.
_COLUMNS_FOR_RESULTS = 64  # So many columns are left for the results.
# Of each IN list DuckDB makes a join and SQLite a table: thousands would exhaust either.
_MOST_WITH_LISTS = 40
_LONGEST_LIST = 1000  # This is Oracle's limit.
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


class CellReader:
    """A writer of the SQL for each reading of a cell, which adds the working columns that it needs.

    A column passes through stages, such as "text" and "given". The stage "" is its final number or
    level.
    """

    def __init__(self, program: Program, dialect: Dialect, layers: Layers) -> None:
        self._dialect, self._layers, self._written = dialect, layers, program.model.written
        self.readings = {reading.column: reading for reading in program.readings}
        self._keys = {r.column: _keys(r) for r in program.readings if isinstance(r, LevelReading)}
        # A model so wide that working columns would pass the database's limit gets none for cells.
        self.inline = (
            _COLUMNS_PER_VARIABLE * len(self.readings) > dialect.most_columns - _COLUMNS_FOR_RESULTS
        )
        self.uses_characters = False

    def string(self, text: str) -> str:
        return self._dialect.string(text).replace("\n", LINE_FEED)

    def identifier(self, name: str) -> str:
        return self._dialect.identifier(name).replace("\n", LINE_FEED)

    def column(self, name: str) -> str:
        return self.identifier(self._dialect.column_name(name))

    def key(self, column: str, level: str | float) -> str:
        """Write a level, or a number, as it is once it has been read."""
        if isinstance(level, str):
            return self.string(self._keys[column][0][level])
        return number_literal(level)

    def among(self, subject: str, items: Iterable[str]) -> str:
        """Test whether `subject` is one of these SQL literals."""
        listed = list(dict.fromkeys(items))
        if len(listed) == 1:
            return f"{subject} = {listed[0]}"
        many = self._dialect is COMMON and len(self.readings) > _MOST_WITH_LISTS
        if many and len(listed) > 2 and all(i[0] == "'" and "|" not in i for i in listed):
            # This searches within one string, for which the three databases share no function.
            texts = "|".join(item[1:-1] for item in listed)
            return f"REPLACE('|{texts}|', '|' || {subject} || '|', '|||') LIKE '%|||%'"
        lists = (
            listed[start : start + _LONGEST_LIST] for start in range(0, len(listed), _LONGEST_LIST)
        )
        tests = [f"{subject} IN ({_wrapped(one)})" for one in lists]
        return tests[0] if len(tests) == 1 else "(" + "\n  OR ".join(tests) + ")"

    def read(self, column: str, what: str, place: int = 0) -> str:
        """Write one reading of a column. `what` and `place` are the fields of a `Cell`."""
        reading = self.readings[column]
        if isinstance(reading, TicksReading):
            return self._ticks(reading, what, place)
        if isinstance(reading, LevelReading):
            level = self._working_column(column, "", lambda: self._level(reading))
            return level if what == "level" else f"{level} IS NULL"
        text = self._working_column(column, "text", lambda: self._unless_blank(reading))
        given = self._working_column(
            column, "given" if reading.codes else "", lambda: self._number(reading)
        )
        if what == "stray":
            return f"({text} IS NOT NULL AND {given} IS NULL)"
        if not reading.codes:
            return f"{text} IS NULL" if what == "blank" else given
        if what == "blank":
            return f"({text} IS NULL OR {given} IS NOT NULL AND {self._is_code(reading)})"
        return self._working_column(column, "", lambda: self._unless_code(reading))

    def _working_column(self, column: str, stage: str, write: Callable[[], str]) -> str:
        return self._layers.use((column, stage), f"{column} {stage}", write, self.inline)

    def _as_text(self, column: str) -> str:
        # The name is qualified, since SQLite takes an unknown bare "name" for a string.
        header = self._written.headers.get(column, column)
        return self._dialect.phrase("text", f"t.{self.column(header)}")

    # Numbers

    def _lowered(self, column: str) -> str:
        return f"LOWER(TRIM({self._as_text(column)}))"

    def _unless_blank(self, reading: NumberReading) -> str:
        text = self._lowered(reading.column)
        blanks = map(self.string, _lower_cases([*BLANKS, *reading.blanks]))
        return case([(self.among(text, blanks), "NULL")], text)

    def _given(self, reading: NumberReading) -> str:
        """Give the number as it was written, before missing codes become NULL."""
        return self._working_column(reading.column, "given", lambda: self._number(reading))

    def _is_code(self, reading: NumberReading) -> str:
        return self.among(self._given(reading), map(number_literal, reading.codes))

    def _unless_code(self, reading: NumberReading) -> str:
        return case([(self._is_code(reading), "NULL")], self._given(reading))

    def _number(self, reading: NumberReading) -> str:
        """Read a number by way of its text, in which a REAL's -99.9 is still -99.9."""
        name, phrase = reading.column, self._dialect.phrase
        text = self._working_column(name, "text", lambda: self._unless_blank(reading))
        if self.inline:  # No blank passes for a number, so the shorter text serves.
            text = self._lowered(name)
        branches = [(f"{text} = {self.string(w)}", repr(n)) for w, n in reading.words.items()]
        if reading.grouped:  # A text such as 22.739 may mean thousands, so it is not read.
            shapes = " OR ".join(f"{text} LIKE '{'_' * n}.___'" for n in (1, 2, 3, 4))
            leading = f"{text} NOT LIKE '0.%' AND {text} NOT LIKE '-0.%'"
            short = f"({text} LIKE '-%' OR {text} NOT LIKE '____.%')"
            branches.append((f"({shapes})\n  AND {leading} AND {short}", "NULL"))
        branches.append((phrase("is number", text), phrase("double", text)))
        if name in self._written.dates:
            branches.append(date_days(text, self._dialect, partial(self._derived, name)))
        if name in self._written.durations and self._dialect is COMMON:
            branches.append(duration_days(text, partial(self._derived, name)))
        return case(branches)

    def _derived(self, column: str, stage: str, text: str, after: str) -> str:
        """Add a working column in a layer above that of the stage `after`."""

        def write() -> str:
            self._working_column(column, after, str)  # That column exists, so this only uses it.
            return text

        return self._working_column(column, stage, write)

    # Levels

    def _tidied(self, column: str) -> str:
        """Odd spaces become plain, invisible characters go, and a run of spaces becomes one."""
        self.uses_characters = self._dialect is COMMON

        def character(name: str) -> str:
            code = ord((SPACES | INVISIBLES)[name])
            return f"c.{name}" if self.uses_characters else self._dialect.character.format(code)

        mark = character("soft_hyphen")  # None is left by now, so it can mark each space.
        around = [self._dialect.joined(pair) for pair in (["' '", mark], [mark, "' '"])]
        after, before = (" ".join(text.split("\n")).replace("   ", " ") for text in around)
        groups = [
            [f"{character(name)}, ' ')" for name in SPACES],
            [f"{character(name)}, '')" for name in INVISIBLES],
            [f"' ', {after})", f"{before}, '')", f"{mark}, '')"],
        ]
        opening = "TRIM(" + "REPLACE(" * sum(map(len, groups))
        lines = [self._as_text(column), *(", ".join(group) for group in groups)]
        return f"{opening}\n" + indent(",\n".join(lines)) + ")"

    def _level(self, reading: LevelReading) -> str:
        """Give a level's key, NULL for a blank, and the text itself for any other level."""
        name, phrase = reading.column, self._dialect.phrase
        text = self._working_column(name, "text", lambda: self._tidied(name))
        keys, folded = self._keys[name]

        def result(level: str | None) -> str:
            return "NULL" if level is None else self.string(keys[level])

        def needs_branch(spelling: str, level: str | None) -> bool:
            """Say whether the ELSE would fail to turn this spelling into its level's key."""
            forms = {spelling.lower(), spelling.translate(_ASCII_LOWER)}
            falls_to = {form.rstrip(".") for form in forms} if folded else {spelling}
            return level is None or falls_to != {keys[level]}

        exact, lower = defaultdict(list), defaultdict(list)
        for spelling, level in reading.exact.items():
            if reading.numbers or not folded or needs_branch(spelling, level):
                exact[level].append(spelling)
        for spelling, level in reading.lower.items():
            for form in _lower_cases([spelling]):
                if not folded or needs_branch(form, level):
                    lower[level].append(form)

        def listed(subject: str, table: dict[str | None, list[str]]) -> list[Branch]:
            return [(self.among(subject, map(self.string, v)), result(k)) for k, v in table.items()]

        branches = listed(text, exact)
        if reading.numbers:
            number = self._working_column(name, "number", lambda: self._numeral(name))
            branches += [
                (f"{number} = {number_literal(n)}", result(k)) for n, k in reading.numbers.items()
            ]
        branches += listed(f"LOWER({text})", lower)
        return case(branches, phrase("without stop", f"LOWER({text})") if folded else text)

    def _numeral(self, column: str) -> str:
        text, phrase = (
            self._working_column(column, "text", lambda: self._tidied(column)),
            self._dialect.phrase,
        )
        return case(
            [(f"{phrase('is number', text)} AND {text} NOT LIKE '%e%'", phrase("double", text))]
        )

    # Several answers in a cell

    def _answers(self, reading: TicksReading) -> str:
        """Put each answer's key between bars of its own, as in |1||4|. A blank is NULL."""
        name, quote = reading.column, self.string
        text = f"LOWER({self._working_column(name, 'text', lambda: self._tidied(name))})"
        parted = f"REPLACE(REPLACE({text}, {quote(reading.separator)}, '|'), ' ', '')"
        barred = self._dialect.joined(["'|'", f"REPLACE({parted}, '|', '||')", "'|'"])
        blanks = map(quote, _lower_cases([*BLANKS, *reading.blanks]))
        none = f"REPLACE({parted}, '|', '') = ''"
        branches = [(self.among(text, blanks), "NULL"), (none, "NULL")]
        return case(branches, f"REPLACE({barred}, '.0|', '|')")

    def _ticks(self, reading: TicksReading, what: str, place: int) -> str:
        answers = self._working_column(reading.column, "", lambda: self._answers(reading))
        if what == "blank":
            return f"{answers} IS NULL"

        def without(index: int) -> str:
            typed = tidy(reading.levels[index]).replace(" ", "").translate(_ASCII_LOWER)
            text = answers
            for form in dict.fromkeys([*_lower_cases([reading.keys[index]]), typed]):
                text = f"REPLACE({text}, {self.string(f'|{form}|')}, '||')"
            return text

        if what == "ticked":
            return f"({without(place)} <> {answers})"
        # An answer is unknown if the known ones do not account for every character.
        length = partial(self._dialect.phrase, "length")
        known = (f"{length(answers)} - {length(without(i))}" for i in range(len(reading.keys)))
        letters = length(f"REPLACE({answers}, '|', '')")
        return f"({letters} > " + "\n  + ".join(known) + ")"


def characters() -> str:
    """Select the odd characters by name. The databases share no way to write a control code."""
    columns = []
    for name, sign in (SPACES | INVISIBLES).items():
        escape = {"\t": "t", "\n": "n", "\r": "r"}.get(sign)
        source = f"(SELECT CAST(x'{ord(sign):02X}' AS TEXT) AS e) AS sqlite"
        value = f"(SELECT e'\\{escape}' FROM {source})" if escape else f"'{sign}'"
        columns.append(f"{value} AS {name}")
    remark = (
        "-- Characters that are cleaned out of levels; the last four are invisible.\n"
        "-- SQLite reads e'\\t' as its column e, and the other databases as a tab."
    )
    return f"{remark}\nSELECT\n" + indent(",\n".join(columns))


def _keys(reading: LevelReading) -> tuple[dict[str, str], bool]:
    """Give the text that stands for each level in the query, and say whether it is folded.

    A folded key is in lower case with no final full stop, so most spellings need no branch of their
    own. Levels are their own keys if folding would merge any two.
    """
    folded = {level: tidy(level).lower().rstrip(".") for level in reading.levels}
    if len(set(folded.values()) - {""}) == len(folded):
        return folded, True
    return {level: level for level in reading.levels}, False


def _lower_cases(texts: Sequence[str]) -> list[str]:
    """Add what SQLite's LOWER, which knows only ASCII, makes of the usual capitalisations."""
    forms = (form for text in texts for form in (text, text.upper(), text.capitalize()))
    return list(dict.fromkeys(form.translate(_ASCII_LOWER) for form in forms))


def _wrapped(items: Sequence[str]) -> str:
    lines = [", ".join(items[start : start + 9]) for start in range(0, len(items), 9)]
    return ",\n  ".join(lines)
