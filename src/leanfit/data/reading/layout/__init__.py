"""Find the table in a grid that was laid out by hand, with titles, notes or totals around it.

`header.py` finds the header, with `two_rows.py` for one of two rows. `grid.py` then transposes the
grid if need be and names its columns, and `margins.py` removes the rows that are not data.

The shares and counts in these rules are judgements. What they skip or transpose is reported as a
finding.
"""
