"""This figure shows how much of the variables and of the outcome the first components hold."""

from __future__ import annotations

import numpy as np

from leanfit.report.cached import cached_chart
from leanfit.report.charts.data import joined
from leanfit.report.charts.figure import Figure, panel
from leanfit.report.charts.marks import alt, colours_by, percent_axis, source, tooltips
from leanfit.report.text.formats import count, percent
from leanfit.study.illustrations.illustrate import Illustrations

_QUOTED = 3  # The figure's sentence speaks of this many components.
_TITLES = {"of_variables": "Of the variables", "of_outcome": "Of the outcome"}


def figure(illustrations: Illustrations) -> Figure | None:
    if illustrations.components is None:
        return None
    lines, said = [], []
    for label, own in illustrations.components.items():
        shares = {"of_variables": own.of_variables, "of_outcome": own.of_outcome}
        lines.append({"method": label, "components": np.arange(len(own.of_outcome)) + 1, **shares})
        early = min(_QUOTED, len(own.of_outcome))
        said.append(
            f"{count(early, f'{label} component')} {'holds' if early == 1 else 'hold'} "
            f"{percent(own.of_variables[early - 1])} of the variables' variance and "
            f"{percent(own.of_outcome[early - 1])} of the outcome's"
        )
    return Figure(
        "components",
        "Variance explained by components",
        "; ".join(said) + ".",
        "PCA looks for the directions in which the variables vary most, and PLS for those that "
        f"vary most with the outcome. The outcome's share is optimistic. {illustrations.note}",
        [panel(_chart(), "components", share=name, title=title) for name, title in _TITLES.items()],
        {"components": joined(lines)},
    )


@cached_chart
def _chart() -> alt.Chart:
    lines = source().mark_line(point=True)
    return lines.encode(
        alt.X("components:O", title="Components", axis=alt.Axis(labelAngle=0)),
        percent_axis(alt.Y, "$share", None),
        colours_by("method"),
        tooltip=tooltips("components", "$share", names=("method",)),
    ).properties(title="$title", height=190)
