"""The target columns become an outcome, or questions about what they mean.

Start at `outcome.py`, which chooses a family and calls its reader. The readers ask `events.py`
which of two classes is the event, and `statuses.py` which statuses are censoring or compete.
`dropped.py` asks before rows with a blank outcome are left out.
"""
