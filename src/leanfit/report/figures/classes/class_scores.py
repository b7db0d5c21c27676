"""This figure gives the discrimination and the calibration of each class against the rest."""

from leanfit.metrics.probabilities import AUROC
from leanfit.report.charts.data import stacked
from leanfit.report.charts.figure import Figure
from leanfit.report.charts.forest import measure_panels, measures_table
from leanfit.report.figures.scored import ScoredModels
from leanfit.report.text.formats import point


def figure(scored: ScoredModels) -> Figure:
    words = dict(zip(scored.outcome.classes, scored.outcome.classes_in_words, strict=True))
    per_class = {
        name: {words[c]: one for c, one in own.performance.per_class.items()}
        for name, own in scored.models.items()
    }

    def reading(name: str) -> str:
        scores = {
            c: one.scores[AUROC.name]
            for c, one in per_class[name].items()
            if AUROC.name in one.scores
        }
        if len({point(score) for score in scores.values()}) < 2:
            return "No class is told from the rest better than another."
        hardest, easiest = (pick(scores, key=lambda c: scores[c].mean) for pick in (min, max))
        return (
            f"The easiest class to tell from the rest is “{easiest}” (AUROC "
            f"{point(scores[easiest])}), and the hardest is “{hardest}” ({point(scores[hardest])})."
        )

    parts = {
        name: measures_table(((label, one, False) for label, one in classes.items()), AUROC)
        for name, classes in per_class.items()
    }
    table = stacked(parts, "model")
    return Figure(
        name="class-scores",
        title="Each class against the rest",
        reading=scored.live(reading),
        key="Lines are 95% intervals, and dotted lines are ideal. A slope under 1 means "
        "probabilities that are too extreme; an intercept above 0, that they run too low.",
        panels=measure_panels("class-scores", table),
        tables={"class-scores": table},
    )
