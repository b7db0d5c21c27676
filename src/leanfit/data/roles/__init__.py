"""Give each column its role, and read those that are no predictors.

`resolve.py` turns the options into `Roles`, and is the place to start. `targets.py` holds the
columns from which a family reads its outcome.
"""
