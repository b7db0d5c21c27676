"""Choose among the tables of a file that holds several: a workbook's sheets, or R's objects."""

from collections.abc import Mapping, Sequence

from leanfit.data.names import Names
from leanfit.data.wording import listing, quoted
from leanfit.errors import InputError
from leanfit.findings import Answer, Finding

_MOST_SHEETS_OFFERED = 15


def stated_sheet(titles: Sequence[str], stated: str, noun: str) -> str:
    """Return the title that the user gave, by its name or by its number from 1."""
    by_number = {str(number): title for number, title in enumerate(titles, 1)}
    if found := Names(titles).get(stated) or by_number.get(stated):
        return found
    raise InputError(
        f"There is no {noun} {quoted(stated)}. The file has {_listed(titles)}.",
        *_offered(titles, noun),
        kind="no-sheet",
        about=["sheet"],
    )


def choose_sheet(
    sizes: Mapping[str, int], held: Sequence[str], noun: str
) -> tuple[str, tuple[Finding, ...]]:
    """Choose one of several tables that suit equally well, given the number of cells in each.

    If each has the `held` names, only the user can choose. With no name to go by, the largest
    is shown, so that its columns can be picked from.
    """
    titles = list(sizes)
    if len(titles) == 1:
        return titles[0], ()
    if held:
        raise InputError(
            f"The {noun}s {_listed(titles)} each hold {listing(held, 3)}. Which is to be read?",
            *_offered(titles, noun),
            kind="which-sheet",
        )
    largest = max(titles, key=lambda title: sizes[title])
    others = [title for title in titles if title != largest]
    message = f"Of the file's {len(titles)} {noun}s, the largest was read."
    private = f"It is {quoted(largest)}."
    return largest, (Finding("sheet", (), message, _offered(others, noun), private),)


def _offered(titles: Sequence[str], noun: str) -> tuple[Answer, ...]:
    return tuple(
        Answer(f"Read the {noun} {quoted(title)}", {"sheet": title})
        for title in titles[:_MOST_SHEETS_OFFERED]
    )


def _listed(titles: Sequence[str]) -> str:
    return listing([quoted(title) for title in titles], _MOST_SHEETS_OFFERED)
