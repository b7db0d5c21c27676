"""Find what a user should know about the table. Nothing here changes a score or a model.

These modules report after the fit, and `run.py` gathers their findings. The data check and a
validation on new rows use `far_values.py` too.
"""
