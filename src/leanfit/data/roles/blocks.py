"""Find the blocks of columns that are measured together, as a blood panel or a scan is."""

from collections.abc import Collection, Mapping, Sequence

from leanfit.data.names import Names
from leanfit.data.wording import listing, quoted
from leanfit.errors import InputError, Inquiry
from leanfit.findings import Answer

Blocks = Mapping[str, tuple[str, ...]]  # Each block lists its columns.
# An answer names each shared column, and more would not fit on a command line.
_MOST_IN_ANSWER = 20


def find_blocks(columns: Sequence[str], given: Sequence[str]) -> Blocks:
    """Read texts of the form NAME=PATTERN. A column's own name overrules another's pattern."""
    names, inquiry = Names(columns), Inquiry()
    outright: dict[str, str] = {}
    by_pattern: dict[str, list[str]] = {}
    blocks: list[str] = []
    for text in given:
        typed, _, pattern = text.partition("=")
        block = Names(blocks).get(typed) or typed
        blocks.append(block)
        with inquiry.step():
            if column := names.get(pattern):
                if outright.setdefault(column, block) != block:
                    raise _in_two_blocks([column], [outright[column], block])
            else:
                for column in names.matching(pattern, "block"):
                    by_pattern.setdefault(column, []).append(block)
    _ask_about_overlaps({c: own for c, own in by_pattern.items() if c not in outright}, inquiry)
    inquiry.stop_if_asked()

    block_of = {column: own[0] for column, own in by_pattern.items()} | outright
    for block in blocks:
        if block in columns and block_of.get(block) != block:
            raise InputError(
                f"{quoted(block)} names both a block and a column that is not in it. "
                "Give the block another name.",
                kind="block-name",
                variables=[block],
                about=["block"],
            )
    members: dict[str, list[str]] = {block: [] for block in blocks}
    for column in filter(block_of.__contains__, columns):
        members[block_of[column]].append(column)
    return {block: tuple(own) for block, own in members.items()}


def restricted_to(blocks: Blocks, variables: Collection[str]) -> Blocks:
    """Return the blocks with only those columns that the model may use."""
    usable = set(variables)
    left = {name: tuple(filter(usable.__contains__, own)) for name, own in blocks.items()}
    return {name: own for name, own in left.items() if own}


def blocks_named(
    texts: Sequence[str], columns: Sequence[str], given: Sequence[str], inquiry: Inquiry
) -> Blocks:
    """Return the columns of each text that names one of the `given` blocks, and no column."""
    names, labels = Names(columns), Names(text.partition("=")[0] for text in given)
    members: dict[str, tuple[str, ...]] = {
        text: () for text in texts if labels.get(text) and not names.get(text)
    }
    with inquiry.step():
        for text in members:
            blocks = find_blocks(columns, given)
            members[text] = blocks[Names(blocks).get(text) or text]
    return members


def _ask_about_overlaps(blocks_of: Mapping[str, Sequence[str]], inquiry: Inquiry) -> None:
    """Ask once for each set of blocks whose patterns cover the same columns."""
    shared: dict[tuple[str, ...], list[str]] = {}
    for column, blocks in blocks_of.items():
        if len(set(blocks)) > 1:
            shared.setdefault(tuple(dict.fromkeys(blocks)), []).append(column)
    for rivals, columns in shared.items():
        with inquiry.step():
            raise _in_two_blocks(columns, rivals, *_ways_to_settle(columns, rivals))


def _ways_to_settle(columns: Sequence[str], blocks: Sequence[str]) -> list[Answer]:
    """Offer each block, starting from the last, since an exception usually follows its rule."""
    if len(columns) > _MOST_IN_ANSWER:
        return []
    subject = "They are" if len(columns) > 1 else "It is"
    return [
        Answer(f"{subject} measured with {block}", {"block": [f"{block}={c}" for c in columns]})
        for block in reversed(blocks)
    ]


def _in_two_blocks(columns: Sequence[str], blocks: Sequence[str], *answers: Answer) -> InputError:
    both = "both " if len(blocks) == 2 else ""
    return InputError(
        f"{listing(columns, 5)} {'are' if len(columns) > 1 else 'is'} in {both}{listing(blocks)}, "
        "but a column belongs to one block." + ("" if answers else " Let no blocks overlap."),
        *answers,
        kind="two-blocks",
        variables=columns,
        about=["block"],
    )
