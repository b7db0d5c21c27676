"""Find what a user should know about the table. Nothing here changes a score or a model.

`strays.py` asks about the target's values before any fit, and the data check calls it. The other
modules report after the fit, and `run.py` gathers their findings. A validation on new rows uses
`far_values.py` too.
"""
