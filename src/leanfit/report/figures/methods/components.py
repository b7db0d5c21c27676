"""These figures show what the components of PCA and PLS explain, and what they are made of."""

from __future__ import annotations

import numpy as np

from leanfit.report.cached import cached_chart
from leanfit.report.charts.axes import percent_axis, row_labels
from leanfit.report.charts.data import joined
from leanfit.report.charts.figure import Figure, panel
from leanfit.report.charts.marks import alt, colours_by, source, tooltips
from leanfit.report.charts.theme import BLUE, RED
from leanfit.report.text.formats import count, listing, percent
from leanfit.study.illustrations.illustrate import Illustrations

_QUOTED_COMPONENTS = 3  # The figure's sentence speaks of this many components.
_TITLES = {"of_variables": "Of the variables", "of_outcome": "Of the outcome"}


def variance_explained(illustrations: Illustrations) -> Figure | None:
    if illustrations.components is None:
        return None
    lines, said = [], []
    for label, own in illustrations.components.items():
        shares = {"of_variables": own.of_variables, "of_outcome": own.of_outcome}
        lines.append({"method": label, "components": np.arange(len(own.of_outcome)) + 1, **shares})
        early = min(_QUOTED_COMPONENTS, len(own.of_outcome))
        said.append(
            f"{count(early, f'{label} component')} {'holds' if early == 1 else 'hold'} "
            f"{percent(own.of_variables[early - 1])} of the variables' variance and "
            f"{percent(own.of_outcome[early - 1])} of the outcome's"
        )
    return Figure(
        name="components",
        title="Variance explained by components",
        reading="; ".join(said) + ".",
        key="PCA looks for the directions in which the variables vary most, and PLS for those that "
        f"vary most with the outcome. The outcome's share is optimistic. {illustrations.note}",
        panels=[
            panel(_variance_chart(), "components", share=name, title=title)
            for name, title in _TITLES.items()
        ],
        tables={"components": joined(lines)},
    )


@cached_chart
def _variance_chart() -> alt.Chart:
    lines = source().mark_line(point=True)
    return lines.encode(
        alt.X("components:O", title="Components", axis=alt.Axis(labelAngle=0)),
        percent_axis(alt.Y, "$share", None),
        colours_by("method"),
        tooltip=tooltips("components", "$share", names=("method",)),
    ).properties(title="$title", height=190)


def loadings(illustrations: Illustrations) -> Figure | None:
    found = illustrations.components
    if found is None:
        return None
    lines, closest = [], dict[str, list[str]]()
    for label, own in found.items():
        rank, component = np.indices(own.correlations.shape).reshape(2, -1)
        cells = {"term": np.array(own.terms, object)[rank], "component": component + 1}
        lines.append({"method": label, "rank": rank, **cells, "loading": own.correlations.ravel()})
        closest.setdefault(own.terms[np.abs(own.correlations[:, 0]).argmax()], []).append(label)
    said = [f"{term} for {listing(methods)}" for term, methods in closest.items()]
    return Figure(
        name="loadings",
        title="Loadings",
        reading=f"The term closest to the first component is {listing(said)}.",
        key="Colour is the correlation between a term and a component, for the terms that are "
        "closest to the first few components.",
        panels=[
            panel(_loadings_chart(), "loadings", rows=own.terms, method=label)
            for label, own in found.items()
        ],
        tables={"loadings": joined(lines)},
    )


@cached_chart
def _loadings_chart() -> alt.Chart:
    scale = alt.Scale(domain=[-1, 0, 1], range=[RED, "#f7f7f7", BLUE], interpolate="lab")
    legend = alt.Legend(title=None, gradientLength=120, gradientThickness=8, values=[-1, 0, 1])
    return (
        source(where="datum.method == '$method'")
        .mark_rect(stroke="white")
        .encode(
            alt.X("component:O", title="Component", axis=alt.Axis(labelAngle=0)),
            row_labels("term"),
            alt.Color("loading:Q", scale=scale, legend=legend),
            tooltip=tooltips("component", "loading", names=("term",)),
        )
        .properties(title="$method", height=alt.Step(18))
    )
