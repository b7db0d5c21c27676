"""Work out what a model must record to give intervals later, with none of its rows.

`record.py` takes `errors.py` for a model of risks, and `scatter.py` for a model of numbers.
"""
