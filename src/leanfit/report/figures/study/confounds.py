"""This figure scores the confounds alone, with the chosen variables, and the model that ships."""

from leanfit.report.charts.axes import metric_title
from leanfit.report.charts.figure import Figure
from leanfit.report.charts.forest import forest, forest_table
from leanfit.report.text.confounds import scores_sentence, three_scores, within_groups
from leanfit.report.text.formats import sentences
from leanfit.study.result import Result


def figure(result: Result) -> Figure | None:
    choice = result.choices[result.recommended]
    if choice.adjusted is None:
        return None
    scores = enumerate(three_scores(result, choice).items())
    table = forest_table((name, score, place == 0) for place, (name, score) in scores)
    return Figure(
        "confounds",
        "What the variables add to the confounds",
        scores_sentence(result, choice),
        sentences(
            "For the recommended model, wherever the slider stands, with 95% intervals. The gain "
            "is the step from the first line to the second. The model that ships can still owe a "
            "part of its score to the confounds, as far as its variables reflect them.",
            within_groups(result),
        ),
        [forest("confounds", table, metric_title(result.metric))],
        {"confounds": table},
    )
