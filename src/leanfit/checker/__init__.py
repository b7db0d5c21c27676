"""The check: all that is understood, found and asked about a table before any fit.

`examine.py` gathers every question, and is the place to start. It calls `prepare.py`, which builds
the dataset. `check.py` is the public face, and `design.py` and `columns.py` describe the table.
"""
