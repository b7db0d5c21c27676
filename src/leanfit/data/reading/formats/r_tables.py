"""Read a data frame or matrix that R saved, as the same table would be read from another format."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from rdata.conversion import convert_char
from rdata.parser import RObject, RObjectType

from leanfit.data.cells import Cells
from leanfit.data.names import Names
from leanfit.data.reading.encoding import codec_name
from leanfit.data.reading.formats.frames import from_frame, in_one_cell
from leanfit.data.reading.formats.r_objects import VECTORS, attributes, classes, parse, tables_in
from leanfit.data.reading.formats.sheets import choose_sheet, stated_sheet
from leanfit.data.reading.formats.statistical import with_labels
from leanfit.data.wording import listing
from leanfit.findings import Finding
from leanfit.settings import FileOptions

_DIFFTIME_UNITS = {"secs": "s", "mins": "min", "hours": "h", "days": "D", "weeks": "W"}


def read_r(data: bytes, names: Sequence[str], options: FileOptions) -> Cells:
    """Read the file's table. If it has several, read the one that has the `names`."""
    saved, encoding = _tables(data, options.encoding)
    if options.sheet is not None:
        title = stated_sheet([*saved], options.sheet, "table")
        saved = {title: saved[title]}
    tables = {title: _RTable(table, encoding) for title, table in saved.items()}
    holding = [title for title in tables if any(map(Names(tables[title].header()).get, names))]
    sizes = {title: tables[title].size() for title in holding or tables}
    title, findings = choose_sheet(sizes, names if holding else (), "table")
    with warnings.catch_warnings(action="ignore"):  # The library warns of text that it keeps.
        cells = tables[title].cells(names)
    return replace(cells, findings=(*findings, *cells.findings))


def _tables(data: bytes, stated: str | None) -> tuple[dict[str, RObject], str]:
    with warnings.catch_warnings(action="ignore"):  # The library warns of a function's parts.
        parsed = parse(data)
    encoding = codec_name(stated) if stated else parsed.extra.encoding or "utf-8"
    return tables_in(parsed.object, encoding), encoding


@dataclass
class _RTable:
    """A data frame or matrix. Converting its columns fills in the last three fields."""

    saved: RObject
    encoding: str  # R marks some text as UTF-8 or Latin-1, and this is the encoding of the rest.
    value_labels: dict[str, dict[Any, str]] = field(default_factory=dict)
    column_labels: dict[str, str] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)

    def header(self) -> list[str]:
        return [name for name, _ in self._parts(self.saved)]

    def size(self) -> int:
        return len(self.header()) * len(self._row_names())

    def cells(self, names: Sequence[str]) -> Cells:
        columns = [column for part in self._parts(self.saved) for column in self._columns(*part)]
        frame = pd.DataFrame({place: values for place, (_, values) in enumerate(columns)})
        frame.columns = pd.Index([name for name, _ in columns])
        frame.index = pd.Index(self._row_names())
        cells = from_frame(frame, names, row_names=True)
        cells = with_labels(cells, self.value_labels, self.column_labels)
        if not self.left_out:
            return cells
        message = f"Left out, as the cells hold whole R objects: {listing(self.left_out)}."
        finding = Finding("nested", tuple(self.left_out), message)
        return replace(cells, findings=(*cells.findings, finding))

    def _row_names(self) -> Any:
        attrs = attributes(self.saved)
        if "row.names" not in attrs:
            return self._dimnames(self.saved, 0)
        given = self._plain(attrs["row.names"])
        automatic = np.ma.is_masked(given)  # R stores these as NA and the number of rows.
        return range(abs(given[1])) if automatic else given

    def _dimnames(self, matrix: RObject, axis: int) -> Any:
        """Return the names of a matrix's rows or columns, or else their numbers."""
        attrs = attributes(matrix)
        names = attrs["dimnames"].value[axis] if "dimnames" in attrs else None
        if names is not None and names.info.type is RObjectType.STR:
            return self._plain(names)
        return range(1, attrs["dim"].value[axis] + 1)

    def _parts(self, table: RObject) -> Iterator[tuple[str, RObject]]:
        """Yield the named columns of a data frame, a matrix or a plain list."""
        attrs = attributes(table)
        if table.info.type is RObjectType.VEC:
            names = self._plain(attrs["names"]) if "names" in attrs else [""] * len(table.value)
            yield from zip([name or "" for name in names], table.value, strict=True)
            return
        rows = attrs["dim"].value[0]
        for place, name in enumerate(self._dimnames(table, 1)):
            values = table.value[place * rows : (place + 1) * rows]
            yield str(name), replace(table, value=values, attributes=None)

    def _columns(self, name: str, column: RObject) -> Iterator[tuple[str, Any]]:
        """Yield one column, or several for a matrix such as Surv, named as by write.csv()."""
        shape = attributes(column).get("dim")
        matrix = column.info.type in VECTORS and shape is not None and len(shape.value) == 2
        if matrix or "data.frame" in classes(column):
            parts = list(self._parts(column))
            for inner, part in parts:
                yield from self._columns(f"{name}.{inner}" if len(parts) > 1 else name, part)
        elif "POSIXlt" in classes(column):
            yield name, self._posixlt(column)
        elif column.info.type in VECTORS:
            yield name, self._vector(name, column)
        elif column.info.type is RObjectType.VEC and all(map(_is_simple, column.value)):
            yield name, pd.array([self._cell(cell) for cell in column.value], dtype=object)
        else:
            self.left_out.append(name)

    def _cell(self, cell: RObject) -> Any:
        """Return the value of one cell of a list column."""
        if cell.info.type is RObjectType.NILVALUE:
            return None
        return in_one_cell(pd.Series(self._vector("", cell)).dropna().tolist())

    def _vector(self, name: str, vector: RObject) -> Any:
        values, attrs, kinds = self._plain(vector), attributes(vector), classes(vector)
        if "label" in attrs and attrs["label"].info.type is RObjectType.STR:
            self.column_labels[name] = " ".join(filter(None, self._plain(attrs["label"])))
        if "factor" in kinds:
            return self._factor(values, self._plain(attrs["levels"]), "ordered" in kinds)
        if "Date" in kinds or "POSIXct" in kinds:
            return pd.to_datetime(_numbers(values), unit="D" if "Date" in kinds else "s").array
        if "difftime" in kinds:
            unit = _DIFFTIME_UNITS[self._plain(attrs["units"])[0]]
            return pd.to_timedelta(_numbers(values), unit).array
        if "integer64" in kinds:
            whole = values.view(np.int64)
            return pd.arrays.ArrowExtensionArray(pa.array(whole, mask=whole == -(2**63)))
        if vector.info.type is RObjectType.LGL:
            return pd.arrays.BooleanArray(np.ma.getdata(values), np.ma.getmaskarray(values))
        if vector.info.type is not RObjectType.STR:
            values = _numbers(values)
        return self._labelled(name, values, attrs)

    def _factor(self, codes: Any, levels: Any, ordered: bool) -> Any:
        known = [level for level in levels if level is not None]  # addNA() makes NA a level.
        labels = np.array([None, *levels], dtype=object)[np.ma.filled(codes, 0)]
        return pd.Categorical(labels, known, ordered)

    def _labelled(self, name: str, values: Any, attrs: dict[str, RObject]) -> Any:
        """Blank the missing codes that haven keeps beside the values, and note its labels."""
        missing = np.zeros(len(values), bool)
        if "na_values" in attrs:
            missing |= pd.Series(values).isin(self._plain(attrs["na_values"])).to_numpy()
        if "na_range" in attrs:
            low, high = attrs["na_range"].value
            missing |= (values >= low) & (values <= high)
        if "labels" in attrs and (words := attributes(attrs["labels"]).get("names")):
            pairs = zip(self._plain(attrs["labels"]).tolist(), self._plain(words), strict=True)
            self.value_labels[name] = {code: word for code, word in pairs if pd.notna(code)}
        return np.where(missing, None if values.dtype == object else np.nan, values)

    def _posixlt(self, moments: RObject) -> Any:
        """Convert the times that R stores as a list of years, months, days and so on."""
        part = {name: self._plain(values) for name, values in self._parts(moments)}
        year, month, day, hour, minute, second = (
            _numbers(part[name]) for name in ("year", "mon", "mday", "hour", "min", "sec")
        )
        days = pd.DataFrame({"year": year + 1900, "month": month + 1, "day": day})
        seconds = np.broadcast_to(3600 * hour + 60 * minute + second, len(days))
        return (pd.to_datetime(days, errors="coerce") + pd.to_timedelta(seconds, "s")).array

    def _plain(self, vector: RObject) -> Any:
        """Return a vector's values, without its class."""
        if vector.info.type is not RObjectType.STR:
            return vector.value
        texts = [convert_char(text, default_encoding=self.encoding) for text in vector.value]
        return np.array(texts, dtype=object)


def _is_simple(cell: RObject) -> bool:
    plain = cell.info.type in VECTORS and "dim" not in attributes(cell)
    return plain or cell.info.type is RObjectType.NILVALUE


def _numbers(values: Any) -> Any:
    return np.ma.filled(np.ma.asarray(values, dtype=float), np.nan)
