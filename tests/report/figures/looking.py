"""Read a figure's table and its sentence, as the page first shows them."""

import re


def table_of(report, name):
    return report.figures[name].tables[name]


def opening_rows(report, name):
    """Give the rows of the model that the page opens on."""
    table = report.figures[name].tables[name]
    return table[table["model"] == report.state.predictions]


def percents(report, name):
    """Give each percentage in a figure's sentence, as a share."""
    reading = report.figures[name].reading.at(report.state)
    return [float(one) / 100 for one in re.findall(r"([\d.]+)%", reading)]


def held_out(study):
    """Give what happened, and the recommended model's (repeats, rows, columns) predictions."""
    result = study.result
    return result.dataset.outcome.values[:, 0], result.recommended_choice.predictions
