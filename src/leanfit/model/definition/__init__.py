"""What a model consists of, and the arithmetic that this defines. Start at `fields.py`."""
