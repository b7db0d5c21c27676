"""Cells become numbers, dates and levels.

Start at `columns.py`, which reads each column. It passes text that is not plainly numeric to
`text_column.py`. `assemble.py` builds a `Table` from the columns, and `conform.py` does both for
the new rows of a fitted model. The other modules each know one kind of value.

The shares and counts that tell one kind of column from another are judgements.
"""
