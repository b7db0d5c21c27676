"""A model as an Excel workbook with live formulas. Start at `workbook.py`."""
