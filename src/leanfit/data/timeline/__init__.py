"""Follow-up as people record it becomes one row, and one length of time, for each prediction.

A table may give dates of entry and exit, a row for each visit, or rows of (start, stop] intervals,
which the code calls stretches. Start at `lay_out.py`. It asks `reading.py` what the table means,
which rests on `moments.py` (the times), `people.py` (whose each row is), `visits.py` (whether those
rows are one follow-up) and `other_times.py`. Where the table leaves that open, `questions.py` words
the question. `histories.py` then chooses the moments of prediction, and finds each one's outcome.
"""
