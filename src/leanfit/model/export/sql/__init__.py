"""A model as one SQL query. Start at `query.py`."""
