"""Find the tables among the objects of an R file, without converting anything else.

A saved workspace also holds fits and functions, which the library can parse but not convert.
"""

import io
from collections.abc import Iterator
from functools import partial
from typing import Any

from rdata.parser import DEFAULT_ALTREP_MAP, RData, RObject, RObjectInfo, RObjectType, parse_data
from rdata.parser._xdr import ParserXDR

from leanfit.data.limits import unreadable

VECTORS = (RObjectType.LGL, RObjectType.INT, RObjectType.REAL, RObjectType.STR)
# These are codes of R's serialize.c, for the things that the library's parser lacks.
_RAW, _PACKAGE, _BASE_NAMESPACE, _UNBOUND = 24, 248, 250, 252


class _Parser(ParserXDR):
    """A parser that steps over raw vectors and references to packages, which no table needs."""

    def parse_R_object(
        self, reference_list: Any = None, bytecode_rep_list: Any = None, info_int: int | None = None
    ) -> RObject:
        parse = partial(super().parse_R_object, reference_list, bytecode_rep_list)
        if info_int is not None:
            return parse(info_int)
        flags = int.from_bytes(self.file.read(4), "big")
        nothing = RObject(RObjectInfo(RObjectType.NILVALUE, False, False, False, 0, 0), None, None)
        if flags & 0xFF == _RAW:
            self.file.seek(self.parse_int(), io.SEEK_CUR)
            if flags & 0x200:  # It has attributes.
                parse()
        elif flags & 0xFF == _PACKAGE:
            self.parse_int()
            self._parse_vector_value(reference_list, bytecode_rep_list)
            reference_list.append(nothing)
        elif flags & 0xFF not in (_BASE_NAMESPACE, _UNBOUND):
            self.file.seek(-4, io.SEEK_CUR)
            return parse()
        return nothing


def parse(data: bytes) -> RData:
    """Parse the file, with a bound on the sequences that R stores in compact form."""

    def sequence(expand: Any, state: Any) -> Any:
        # R stores 1:n as three numbers. Damage can make it far longer than any stored column.
        state.value[0] = min(state.value[0], len(data) // 4)
        return expand(state)

    compact = {
        kind: partial(sequence, expand) if kind.startswith(b"compact") else expand
        for kind, expand in DEFAULT_ALTREP_MAP.items()
    }
    body = memoryview(data)[5 if data.startswith(b"RD") else 0 :]
    if body[:2] != b"X\n":  # R writes the other forms only on request.
        return parse_data(data, altrep_constructor_dict=compact)
    parser = _Parser(body[2:], expand_altrep=True, altrep_constructor_dict=compact)
    parsed = parser.parse_all()
    parser.check_complete()
    return parsed


def tables_in(saved: RObject, encoding: str) -> dict[str, RObject]:
    """Find the saved data frames and matrices: alone, in a workspace, or in a plain list."""
    members = {"": saved}
    if saved.info.type is RObjectType.LIST:
        members = {name.decode(encoding): member for name, member in _pairs(saved)}
    elif saved.info.type is RObjectType.VEC and not classes(saved):
        names = attributes(saved).get("names")
        titles = [name.value.decode(encoding) for name in names.value] if names else []
        members = {
            (titles and titles[place]) or str(place + 1): member
            for place, member in enumerate(saved.value)
        }
    tables = {name: member for name, member in members.items() if _is_table(member)}
    if not tables:
        raise unreadable("The R file holds no data frame or matrix. Save one with saveRDS().")
    return tables


def attributes(thing: RObject) -> dict[str, RObject]:
    return {name.decode(errors="replace"): value for name, value in _pairs(thing.attributes)}


def classes(thing: RObject) -> list[str]:
    listed = attributes(thing).get("class")
    return [name.value.decode(errors="replace") for name in listed.value] if listed else []


def _is_table(thing: RObject) -> bool:
    if thing.info.type is RObjectType.VEC:
        return "data.frame" in classes(thing)
    shape = attributes(thing).get("dim")
    return thing.info.type in VECTORS and shape is not None and len(shape.value) == 2


def _pairs(node: RObject | None) -> Iterator[tuple[bytes, RObject]]:
    """Yield the names and values of a pairlist, in which R keeps attributes and workspaces."""
    while node is not None and node.info.type is RObjectType.LIST:
        if node.tag is not None:
            symbol = node.tag.referenced_object or node.tag
            yield symbol.value.value, node.value[0]
        node = node.value[1]
