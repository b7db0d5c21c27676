"""There is one reader for each format. It returns a grid: `Cells` whose columns are numbered.

A reader of a file takes its content, the column names that are sought, and the `FileOptions`. To
add a format, write such a reader and list it in `_FORMATS` in `reading/read.py`.
"""
