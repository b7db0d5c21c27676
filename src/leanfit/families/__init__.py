"""A family holds all that depends on the kind of outcome.

Start at `family.py`, which says what a family is, and `catalogue.py`, which declares all six.
`parts.py` has the base classes of the four parts that a study needs: a reader, a likelihood, a
scoring and a calibration. Each family's parts are in the module of its name, of which `count.py` is
a short example. `classes.py` has what the multiclass and ordinal families share.

`reading/` makes an outcome from a table's columns, and `arrays.py` from an estimator's arrays.
`words/` has each family's sentences. `horizons.py` chooses the times at which a risk is stated, and
`sample_size.py` has Riley's criteria.
"""
