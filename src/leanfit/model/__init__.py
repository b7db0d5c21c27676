"""A fitted model: its fields, predictions, file and exports. Start at `fitted.py`."""
