"""leanfit in a browser: a local server, with no statistics of its own.

`launch.py` starts it, and `site.py` puts the `pages` behind `guard.py`, which says who gets in.
A user's `choices` are kept on the disk by `store.py`. `fields.py` turns options into form fields
and back, and `steps.py` adds the controls that are no single option. Checks run on the thread of
`background.py`, and studies in the process of `worker.py`, which `supervisor.py` owns.
"""
