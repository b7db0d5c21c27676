"""The calculator's input cells, and the hidden formulas that read them."""

from collections.abc import Mapping
from typing import Any

from xlsxwriter.utility import xl_rowcol_to_cell

from leanfit.expression.nodes import Cell
from leanfit.model.definition.fields import Categorical
from leanfit.model.definition.transform import origin
from leanfit.model.export.excel.sheets import Formula, Sheet, Span
from leanfit.model.export.program import Program
from leanfit.model.export.readings import (
    BLANKS,
    INVISIBLES,
    SPACES,
    LevelReading,
    NumberReading,
    TicksReading,
)

# These columns of the Calculator sheet follow the variable's name. The last three are hidden. They
# hold the tidied text, the number or the level's place counted from 1, and whether it is a blank.
VALUE_COLUMN, _HINT_COLUMN, NOTE_COLUMN, _TIDIED_COLUMN, READ_COLUMN, BLANK_COLUMN = range(1, 7)
_TYPED, _MEANS = 1, 2  # These are columns of the Spellings sheet.
_NO_LEVEL = -1  # A blank has this place, and an unseen level has 0.
_HINT_WIDTH = 34
_SERIAL_OF_1970 = 25569  # This is Excel's number for the day from which leanfit counts dates.


class Inputs:
    """The Calculator sheet's input rows, and the Spellings sheet in which they are looked up."""

    def __init__(self, book: Any, program: Program, front: Sheet) -> None:
        self._program, self._front = program, front
        self._variables = {variable.name: variable for variable in program.model.variables}
        self._rows: dict[str, int] = {}
        self._places = {
            reading.column: {level: place for place, level in enumerate(reading.levels, 1)}
            for reading in program.readings
            if not isinstance(reading, NumberReading)
        }
        self._answers: dict[str, Span] = {}  # Each variable of ticks has its answers here.
        box = {"bg_color": "#FFF8DC", "border": 1, "align": "right"}
        self._number_box = book.add_format(box)
        self._date_box = book.add_format(box | {"num_format": "yyyy-mm-dd"})
        self._text_box = book.add_format(box | {"num_format": "@"})  # =1+1 and 1-2 stay text.
        self._spellings = Sheet(book, "Spellings")
        self._spellings.add([["Variable", "Typed as", "Read as"]], book.add_format({"bold": True}))
        self._usual_blanks = self._spellings.add(["(any number)", text, "blank"] for text in BLANKS)

    def start(self, column: str) -> str | float:
        """Give the value that the workbook opens with."""
        variable = self._variables.get(column)
        if isinstance(variable, Categorical):
            return float(variable.reference) if variable.numbered else variable.reference
        return 1.0 if variable is None else origin(variable)

    def read_as(self, column: str, level: str | float) -> float:
        """Give what the hidden formula reads this level as: its place, or its own number."""
        return self._places[column][level] if isinstance(level, str) else level

    def address(self, column: str, place: int) -> str:
        return str(xl_rowcol_to_cell(self._rows[column], place))

    def tick_test(self, cell: Cell) -> str | None:
        """Return the formula for a reading of several answers, or None for any other."""
        if cell.column not in self._answers or cell.reading == "blank":
            return None
        keys, read = self._answers[cell.column], self.address(cell.column, READ_COLUMN)
        if cell.reading == "ticked":
            return f"ISNUMBER(FIND({keys.cell(cell.place, _TYPED)},{read}))"
        # An answer is unknown if the known ones do not account for every character.
        known = f'SUMPRODUCT(LEN({read})-LEN(SUBSTITUTE({read},{keys.column(_TYPED)},"||")))'
        return f'(LEN(SUBSTITUTE({read},"|",""))>{known})'

    def add_rows(self) -> dict[str, int]:
        """Add a row for each column, and say which it is, counted from 0."""
        for reading in self._program.readings:
            name = reading.column
            row = self._rows[name] = self._front.rows
            self._front.add([[name, None, self._hint(name)]])
            if isinstance(reading, TicksReading):
                self._put_ticks(reading, row)
                continue
            if isinstance(reading, LevelReading):
                self._put_level(reading, row)
            else:
                self._put_number(reading, row)
            self._add_validation(name, row)
        return self._rows

    def _add_validation(self, name: str, row: int) -> None:
        """Make Excel warn of a value that is no number, or none of the levels."""
        variable = self._variables.get(name)
        allowed = {"validate": "decimal", "criteria": ">", "value": "-1E+307"}
        if isinstance(variable, Categorical):
            shown = (float(k) if variable.numbered else k for k in variable.levels)
            levels = self._spellings.add([name, level, "(in the list)"] for level in shown)
            allowed = {"validate": "list", "source": f"={levels.column(_TYPED)}"}
        allowed["error_type"] = "warning"
        self._front.worksheet.data_validation(row, VALUE_COLUMN, row, VALUE_COLUMN, allowed)

    def _hint(self, name: str) -> str:
        variable = self._variables.get(name)
        if isinstance(variable, Categorical):
            if variable.separator:
                listed = f"any of {variable.separator.join(variable.levels)}"
                pointer = f'see Spellings; part by "{variable.separator}"'
            else:
                listed = ", ".join(variable.levels)
                pointer = f"{len(variable.levels):,} levels: see the list"
            return listed if len(listed) <= _HINT_WIDTH else pointer
        if name in self._program.model.written.dates:
            return "dates"
        return "the exposure" if variable is None else "{:.6g} to {:.6g}".format(*variable.range)

    def _tidy(self, column: str) -> str:
        text = self.address(column, VALUE_COLUMN)
        for signs, by in ((SPACES, " "), (INVISIBLES, "")):
            for sign in signs.values():
                text = f'SUBSTITUTE({text},_xlfn.UNICHAR({ord(sign)}),"{by}")'
        return f'IFERROR(TRIM({text}),"")'

    def _put_number(self, reading: NumberReading, row: int) -> None:
        name, start = reading.column, float(self.start(reading.column))
        given, tidied, blank = (
            self.address(name, place) for place in (VALUE_COLUMN, _TIDIED_COLUMN, BLANK_COLUMN)
        )
        is_date = name in self._program.model.written.dates
        shift = _SERIAL_OF_1970 if is_date else 0
        text = f'IFERROR(TRIM({given}),"")'
        # LibreOffice's VALUE would read 90+ as 90.
        refused = [f'RIGHT({text})="+"', f'RIGHT({text})="-"']
        refused += [f'LEFT(RIGHT({text},4))="."'] if reading.grouped else []
        value = f"IFERROR(IF(OR({','.join(refused)}),{text},VALUE({text})),{text})"
        number = f"{tidied}-{shift}" if is_date else tidied

        lists = [self._usual_blanks]
        if reading.blanks:
            lists.append(self._spellings.add([name, one, "blank"] for one in reading.blanks))
        tests = [f"SUMPRODUCT(--EXACT({rows.column(_TYPED)},LOWER({tidied})))>0" for rows in lists]
        tests += [f"{tidied}={code:.15G}" for code in reading.codes]
        otherwise = "NA()"
        for word, meant in reading.words.items():
            otherwise = f'IF(LOWER({tidied})="{word}",{meant:.15G},{otherwise})'
        read = f"IF({blank},NA(),IF(ISNUMBER({tidied}),{number},{otherwise}))"

        put = self._front.put
        put(row, VALUE_COLUMN, start + shift, self._date_box if is_date else self._number_box)
        put(row, _TIDIED_COLUMN, Formula(f"IF(ISNUMBER({given}),{given},{value})", start + shift))
        put(row, READ_COLUMN, Formula(read, start))
        put(row, BLANK_COLUMN, Formula(f"OR({','.join(tests)})", 0))

    def _put_level(self, reading: LevelReading, row: int) -> None:
        name, start = reading.column, self.start(reading.column)
        tidied, read = self.address(name, _TIDIED_COLUMN), self.address(name, READ_COLUMN)
        # MATCH would ignore case, and read * and ? as wildcards.
        found = self._look_up(name, reading.lower, f"EXACT({{}},LOWER({tidied}))")
        for table, test in (
            (reading.numbers, f"({{}}={_numeral(tidied)})"),
            (reading.exact, f"EXACT({{}},{tidied})"),
        ):
            if table:
                first = self._look_up(name, table, test)
                found = f"IF({first}<>0,{first},{found})"
        put = self._front.put
        put(row, VALUE_COLUMN, start, self._text_box)
        put(row, _TIDIED_COLUMN, Formula(self._tidy(name), start))
        put(row, READ_COLUMN, Formula(found, self.read_as(name, start)))
        put(row, BLANK_COLUMN, Formula(f"{read}={_NO_LEVEL}", 0))

    def _put_ticks(self, reading: TicksReading, row: int) -> None:
        """Read the cell as its answers' keys, each between bars of its own, as in |1||4|."""
        name, start = reading.column, self.start(reading.column)
        tidied, read = self.address(name, _TIDIED_COLUMN), self.address(name, READ_COLUMN)
        spelled = zip(reading.keys, reading.levels, strict=True)
        self._answers[name] = self._spellings.add(
            [name, f"|{key}|", level] for key, level in spelled
        )
        blanks = self._spellings.add([name, one, "blank"] for one in (*BLANKS, *reading.blanks))
        is_blank = f"SUMPRODUCT(--EXACT({blanks.column(_TYPED)},LOWER({tidied})))>0"
        text = f'SUBSTITUTE(SUBSTITUTE(LOWER({tidied}),"{reading.separator}","|")," ","")'
        barred = f'SUBSTITUTE("|"&SUBSTITUTE({text},"|","||")&"|",".0|","|")'
        opening = reading.keys[int(self.read_as(name, start)) - 1]
        put = self._front.put
        put(row, VALUE_COLUMN, start, self._text_box)
        put(row, _TIDIED_COLUMN, Formula(self._tidy(name), start))
        put(row, READ_COLUMN, Formula(f'IF({is_blank},"",{barred})', f"|{opening}|"))
        put(row, BLANK_COLUMN, Formula(f'SUBSTITUTE({read},"|","")=""', 0))

    def _look_up(self, name: str, table: Mapping[Any, str | None], test: str) -> str:
        """Write a formula for the place of the level whose spelling passes the test, or for 0."""
        rows = self._spellings.add(
            [name, key, _NO_LEVEL if level is None else self._places[name][level]]
            for key, level in table.items()
        )
        passes = test.replace("{}", rows.column(_TYPED))
        return f"SUMPRODUCT(--{passes},{rows.column(_MEANS)})"


def _numeral(text: str) -> str:
    """Write a formula that reads only digits and a point. VALUE also reads 1e0, 50% and dates."""
    signs = "{" + ",".join(f'"{sign}"' for sign in "0123456789.") + "}"
    digits = f'SUMPRODUCT(LEN({text})-LEN(SUBSTITUTE({text},{signs},"")))'
    signed = f'OR(LEFT({text})="-",LEFT({text})="+")'
    return f'IF({digits}+{signed}=LEN({text}),IFERROR(VALUE({text}),""),"")'
