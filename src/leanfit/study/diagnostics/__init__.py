"""Find what a user should know about the table. Nothing here changes a score or a model.

`strays.py` asks about the target's values before any fit, and the data check calls it. The other
modules need a fitted model, and `run.py` gathers their findings.
"""
