"""Turn a candidate that was fitted to all rows into a model in the user's units.

Start at `final_model.py`. `contributions.py` converts each variable's coefficients, `profiles.py`
records its training values, `variance.py` ranks the variables, and `shipping.py` takes any
confounds out.
"""
