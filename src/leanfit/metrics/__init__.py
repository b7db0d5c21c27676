"""The metrics score predictions, and say how uncertain those scores are.

Start at `metric.py`. A `Metric` scores the `Predicted` values of several models against an outcome,
on all rows or on bootstrap resamples. `intervals.py` turns those scores into the records of
`performance.py`.

The metrics are declared by what is predicted: `errors.py` for a number, `probabilities.py` for an
event, `classes.py` for several classes, and `survival.py` for a time to event. `concordance.py` has
the C index. A family lists the metrics that suit it.

`calibration.py` fits the calibration slope and intercept. For a time to event, `cox.py` fits the
slope and checks proportional hazards, and `censoring.py` estimates what had happened by a time.
`information.py` has the Fisher information, from which a prediction gets its interval.
"""
