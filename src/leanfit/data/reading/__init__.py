"""A file or a frame becomes `Cells`, as they were typed.

Start at `read.py`. It opens the file (`source.py`), has a reader in `formats/` make a grid of it,
and has `layout/` find the table in that grid. `encoding.py` decodes text, and `garbled.py` notices
when that went wrong. `join.py` adds a second table. `costs.py` and `codebook.py` read the small
tables of costs and labels that may come with the data.
"""
