"""This figure compares the methods on unseen rows."""

from leanfit.methods.catalogue import CATALOGUE
from leanfit.metrics.performance import Estimate
from leanfit.report.charts.axes import metric_title
from leanfit.report.charts.figure import Figure
from leanfit.report.charts.forest import forest, forest_table
from leanfit.report.text.answer import baseline
from leanfit.report.text.formats import number, sentences
from leanfit.report.text.names import REFERENCE_LABEL
from leanfit.study.result import Result
from leanfit.validation.verdicts import excludes


def figure(result: Result) -> Figure:
    metric = result.metric
    scores = {
        CATALOGUE[name].label: own.scores[metric.name] for name, own in result.methods.items()
    }
    scores = dict(sorted(scores.items(), key=lambda item: -metric.sign * item[1].mean))
    lines = [(label, score, False) for label, score in scores.items()]
    reading = _range_of_scores(metric.label, scores)
    key = [
        "Each method is tuned to its best and scored on the same unseen rows, with 95% intervals."
    ]
    if len(scores) > 1:
        key.append(
            "Here every fold keeps to one method. For the results above each fold chose among all "
            "of them, so a model's score there can differ from that of its method."
        )
    if result.reference:
        reference = result.reference.scores[metric.name]
        lines.append((REFERENCE_LABEL, reference, True))
        reading += f"; {REFERENCE_LABEL}, a black box, scores {number(reference.mean)}"
        key.append(
            "Gradient boosting, untuned and on the first repeat's folds, shows what a readable "
            "model costs. It is never recommended."
        )
    floor, table = result.choices["none"].judged.held_out.scores[metric.name], forest_table(lines)
    # A baseline far from the methods' scores would crowd them together.
    if len(lines) > 1 and (floor.mean < table["low"].min() or floor.mean > table["high"].max()):
        key.append(f"Off this scale, the score of {baseline(result)} is {number(floor.mean)}.")
    else:
        table = forest_table([*lines, (baseline(result), floor, True)])
    return Figure(
        name="methods",
        title="Each method on unseen rows",
        reading=f"{reading}.",
        key=sentences(*key),
        panels=[forest("methods", table, metric_title(metric))],
        tables={"methods": table},
    )


def _range_of_scores(metric: str, ranked: dict[str, Estimate]) -> str:
    names = list(ranked)
    best, worst = names[0], names[-1]
    first, last = ranked[best], ranked[worst]
    if len(ranked) == 1:
        return f"Only {best} was run, and at its best it scores {number(first.mean)}"
    if number(first.mean) == number(last.mean):
        return f"Every method scores {number(first.mean)}"
    ends = f"from {number(first.mean)} for {best} to {number(last.mean)} for {worst}"
    text = f"On unseen rows, {metric} runs {ends}"
    apart = excludes(first, last.mean) or excludes(last, first.mean)
    return text if apart else f"{text}, a gap smaller than the uncertainty of either"
