"""From a user's file to the dataset that a study runs on.

`reading/` gives `Cells` (`cells.py`), which are as they were typed. `values/` reads those as
numbers and levels, and builds a `Table` (`table.py`). `roles/`, `timeline/` and `checking/` say
what each column is for, and what is wrong with it. `write.py` hands a table back.
"""
