"""The app's addresses, in the order in which a user meets them.

`home.py` begins a study, and `choosing.py` has the steps Table, Question, Check and Wishes.
`running.py`, `results.py` and `using.py` have the steps Run, Result and Use.
"""
