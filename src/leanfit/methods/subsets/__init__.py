"""Stepwise selection of whole blocks, or of one list of variables for several targets.

A *measurement* is what is paid for: a block of variables, or a variable that is in no block.
`columns` gives each measurement its columns, `beam` searches for the best sets of measurements, and
`fitting` runs that search and refits the sets. Start at `fitting`.
"""
