"""Make a report's files: one offline page, each figure's numbers, and its pictures."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd
from markupsafe import Markup

from leanfit.data.outcome import Outcome
from leanfit.families.catalogue import family_of
from leanfit.report import page
from leanfit.report.charts.figure import Figure
from leanfit.report.charts.pictures import pictures
from leanfit.report.figures.catalogue import study_figures, validation_figures
from leanfit.report.figures.monitoring import drift, periods
from leanfit.report.figures.risks.missed_events import misses
from leanfit.report.figures.scored import ScoredModels
from leanfit.report.offered_models import Calculator, OfferedModel, offers
from leanfit.report.participants import participants
from leanfit.report.result_tables import csv_bytes
from leanfit.report.state import VALIDATED, LiveText, RulesShown, State
from leanfit.report.text.formats import named_or_counted
from leanfit.report.text.names import rule_label
from leanfit.report.text.paper import methods
from leanfit.report.text.paper.results import results_text
from leanfit.report.text.participant_lines import described
from leanfit.report.text.tables import decisions_table
from leanfit.study.decisions import held_out_decisions
from leanfit.study.illustrations.illustrate import Illustrations
from leanfit.study.result import Result
from leanfit.study.yardsticks.cards import price
from leanfit.validation.monitor import Monitored
from leanfit.validation.validate import Validated

_TEST_PREFIX = "test-"  # This starts the names of the figures of the rows that were held back.
_SAVED_MODEL = State(rule=VALIDATED, predictions=VALIDATED, model=VALIDATED)


@dataclass(frozen=True)
class Report:
    html: str
    figures: Mapping[str, Figure]
    state: State  # The page opens in this state.
    tables: Mapping[str, pd.DataFrame]  # These are written beside the figures' own tables.

    def files(self, kinds: Sequence[str] = ()) -> dict[str, bytes]:
        """Give each file by its path in the output folder, with pictures of the given `kinds`."""
        tables = dict(self.tables)
        for figure in self.figures.values():
            own = {**figure.tables, **figure.whole_tables}
            tables |= {figure.prefix + name: table for name, table in own.items()}
        return {
            "report.html": self.html.encode(),
            **{f"tables/{name}.csv": csv_bytes(table) for name, table in tables.items()},
            **{
                f"figures/{name}": picture
                for figure in self.figures.values()
                for name, picture in pictures(figure, self.state, kinds).items()
            },
        }

    def in_a_frame(self) -> str:
        """Wrap the page for a notebook, which its styles and scripts then leave alone."""
        frame = Markup(
            '<iframe title="leanfit report" sandbox="allow-scripts allow-downloads allow-modals" '
            'srcdoc="{}" style="width: 100%; height: 48rem; border: 0"></iframe>'
        )
        # Without a base of its own, a link to a section would load the notebook into the frame.
        return str(frame.format(self.html.replace("<head>", '<head><base href="about:srcdoc">', 1)))


def study_report(
    result: Result, illustrations: Illustrations, command: str, validated: Validated | None = None
) -> Report:
    """Report on a study. `validated` scores the rows that it held back, if there were any."""
    rules = RulesShown.of(result)
    scored = ScoredModels.held_out(result, rules)
    figures = _by_id(study_figures(result, rules, scored, illustrations))
    if validated:
        figures |= _by_id(
            replace(one, prefix=_TEST_PREFIX) for one in validation_figures(validated) if one
        )
    state = _with_sliders_set(rules.states[result.recommended], figures)
    people = participants(result.dataset)
    offered = offers(rules)
    calculator = Calculator.of(offered)
    recommended, outcome = result.recommended_choice.model, result.dataset.outcome
    conclusions = {n: results_text(result, c, validated) for n, c in rules.choices.items()}
    missed = misses(result, rules, scored)
    card_prices = {
        name: price(result.against_no_points.get(choice.candidate), result.metric)
        for name, choice in rules.models.items()
    }
    question = "How well does the model" if result.dataset.is_fixed else "How few variables"
    html = page.html(
        "study.html",
        figures,
        state,
        _controls(result, rules, offered, calculator),
        title=f"{question} predict {_targets_in_title(outcome)}?",
        result=result,
        labels=outcome.labels,
        rules=rules,
        family=result.family,
        metric=result.metric,
        participants=people,
        described=described(people, recommended.names),
        offers=offered,
        decisions=decisions_table(held_out_decisions(result), recommended, outcome.labels),
        calculator=calculator,
        procedure=methods.methods_text(result, validated),
        conclusions=LiveText(("rule",), conclusions),
        misses=scored.live(lambda name: missed.get(name, "")),
        card_prices=rules.by_model(card_prices),
        command=command,
        versions=methods.versions(),
        validated=validated,
        prefix=_TEST_PREFIX,
    )
    tables = {"participants": people.tidy(), "model": recommended.table()}
    return Report(html, figures, state, tables)


def _controls(
    result: Result, rules: RulesShown, offered: Mapping[str, OfferedModel], calculator: Calculator
) -> dict[str, object]:
    """Give what the page's scripts need, to change the rule and to run the calculator."""
    outcome = result.dataset.outcome
    return {
        "rules": {
            name: {
                "predictions": state.predictions,
                "model": state.model,
                "label": rule_label(rules.choices[name]),
            }
            for name, state in rules.states.items()
        },
        "tolerances": [choice.rule.name for choice in result.tolerances],
        "recipes": {name: offer.recipe for name, offer in offered.items() if offer.recipe},
        "advice": calculator.advice,
        "classes": list(zip(outcome.classes, outcome.classes_in_words, strict=True)),
    }


def validation_report(validated: Validated | Monitored) -> Report:
    """Report on a saved model in new rows, which may have no outcome yet."""
    if isinstance(validated, Monitored):
        return _monitoring_report(validated)
    outcome, figures = validated.outcome, _by_id(validation_figures(validated))
    state = _with_sliders_set(_SAVED_MODEL, figures)
    html = page.html(
        "validation.html",
        figures,
        state,
        {},
        title=f"How well does the model predict {_targets_in_title(outcome)}?",
        labels=outcome.labels,
        family=validated.family,
        metric=validated.family.scoring.shared_metrics(outcome)[0],
        validated=validated,
        prefix="",
    )
    return Report(html, figures, state, {})


def _monitoring_report(monitored: Monitored) -> Report:
    by_period = periods.figure(monitored.model, monitored.subgroup_shifts)
    figures = _by_id([drift.figure(monitored.shifts, monitored.model.labels.name), by_period])
    state, title = _SAVED_MODEL, "Are these rows like the training rows?"
    html = page.html("validation.html", figures, state, {}, title=title, validated=monitored)
    return Report(html, figures, state, {})


def _targets_in_title(outcome: Outcome) -> str:
    """Name the targets. A title ends in a question mark, so a column "Fell?" loses its own."""
    names = family_of(outcome).words.predicted(outcome)
    return named_or_counted(names, "target").removesuffix("?")


def _by_id(figures: Iterable[Figure | None]) -> dict[str, Figure]:
    return {figure.id: figure for figure in figures if figure}


def _with_sliders_set(state: State, figures: Mapping[str, Figure]) -> State:
    """Start each slider where the first figure that has it asks."""
    for figure in reversed(list(figures.values())):
        if figure.control:
            state = replace(state, **{figure.control: figure.start})  # type: ignore[arg-type]
    return state
