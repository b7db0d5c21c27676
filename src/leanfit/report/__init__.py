"""Turn a result into a page, a summary and tables. Start at `render.py`.

`figures/` computes each figure from the parts in `charts/`, and `text/` writes the sentences.
`page.py` hands both to `templates/`. The scripts in `static/` then switch between what was computed
here, as the reader moves the controls that `state.py` describes.
"""
