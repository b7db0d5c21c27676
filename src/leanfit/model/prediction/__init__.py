"""Predictions for new rows, with their intervals, reasons and notes. Start at `predict.py`."""
