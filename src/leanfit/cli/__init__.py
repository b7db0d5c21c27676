"""The `leanfit` command. Start at `main.py`, which lists the subcommands.

`running.py`, `checking.py` and `using.py` hold the subcommands, whose flags `options.py` makes from
the options' declaration. These modules import the numerical libraries only inside a subcommand, so
that `--help` is quick. `result.py` and `validation.py` put results into text, with the shared
pieces of `tables.py`. `console.py`, `progress.py` and `streams.py` write to the terminal.
"""
