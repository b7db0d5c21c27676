"""This figure sets each class's predicted probability against how often it was the true one."""

from leanfit.report.charts.data import literal, stacked
from leanfit.report.charts.figure import Figure, Panel, fill_chart
from leanfit.report.figures.bins import binned_chart, event_rates
from leanfit.report.figures.scored import ScoredModels
from leanfit.report.text.formats import sentences
from leanfit.report.text.verdicts import calibration_verdict

_MOST_CLASS_PANELS = 12


def figure(scored: ScoredModels) -> Figure:
    outcome, classes = scored.outcome, scored.outcome.classes_in_words
    observed = [(outcome.values[:, 0] == index).astype(float) for index in range(len(classes))]
    parts = {
        name: stacked(
            {
                label: event_rates(own.values[:, :, index], observed[index], outcome.score_weights)
                for index, label in enumerate(classes)
            },
            "class",
        )
        for name, own in scored.models.items()
    }

    def panel_of(label: str) -> Panel:
        where = f"datum.class == {literal(label)}"
        spec = fill_chart(
            binned_chart(True), "class-calibration", domain=[0, 1], where=where, name="share"
        )
        return Panel(
            (spec | {"height": 190},), title=f"{outcome.labels.name(outcome.names[0])} = {label}"
        )

    too_many = f"The first {_MOST_CLASS_PANELS} classes are drawn."
    return Figure(
        name="class-calibration",
        title="Calibration of each class",
        reading=scored.live(
            lambda n: calibration_verdict(scored.models[n].performance, "probabilities")
        ),
        key=sentences(
            "Each dot is a bin of rows, with a 95% interval. On the dotted line, a class that is "
            "given 30% is the true one 30% of the time.",
            scored.pooling,
            too_many if len(classes) > _MOST_CLASS_PANELS else "",
        ),
        panels=[panel_of(label) for label in classes[:_MOST_CLASS_PANELS]],
        tables={"class-calibration": stacked(parts, "model")},
        in_answer=True,
    )
