"""Each family's words for its outcome and for a saved model. `base.py` says what each must supply.

The words stand apart from a family's other parts because `predict` and the exports need them too.
"""
