"""What each step before a run asks, and how its posted form changes the choices.

`fields.py` deals with the field of a single option. The rest is here: the step Question asks only
what the outcome needs, and has a box for each column that is known in time. In the step Wishes,
two sets of radio buttons say how small the model is, and in what form.
"""

import copy
from collections.abc import Sequence

from werkzeug.datastructures import FileStorage, MultiDict

from leanfit.app import column_search
from leanfit.app.choices import Choices
from leanfit.app.fields import Posted, apply_form, posted_texts
from leanfit.app.store import StoredStudy
from leanfit.checker.columns import ColumnSummary
from leanfit.data.names import Names
from leanfit.data.wording import count
from leanfit.families.catalogue import FAMILIES
from leanfit.settings import FileOptions, Options

OF_THE_FILE = tuple(FileOptions.declared())
_OF_FOLLOW_UP = ("censored", "horizon", "start", "predict_at", "time_unit")
_OF_THE_OUTCOME = ("family", "positive", "levels", "exposure", "time", *_OF_FOLLOW_UP)
_OF_THE_WISHES = (
    *("tolerance", "max_size", "costs", "block", "points", "threshold", "labels"),
    *("keep", "monotone", "confound", "alternatives", "test", "by", "compare", "added_value"),
)
# These options have a place of their own in a template. Any other appears under "More" by itself.
PLACED = (*OF_THE_FILE, "target", "drop", *_OF_THE_OUTCOME, *_OF_THE_WISHES)

USUAL_POINTS = "5"
_STEPPED = "steps"  # This shape, given to every number, makes a scorecard.


def apply_step(
    step: str,
    study: StoredStudy,
    columns: Sequence[str],
    posted: Posted,
    files: MultiDict[str, FileStorage],
) -> None:
    """Change the study's choices as this step's form asks. Only boxes to tick need `columns`."""
    choices = study.choices
    before = copy.deepcopy(choices)
    apply_form(Options, study, choices, posted, files)
    if columns:
        _apply_ticks(choices, columns, posted)
    if step == "table" and choices != before:  # It may have other columns now.
        study.record.asked_what_is_known = False
    if step == "question":
        _forget_what_no_longer_holds(study, before)
    if step == "wishes":
        _apply_wishes(choices, posted)
    if posted.get("remove") == "join":
        choices.set("on", None)


def values_of(outcome: ColumnSummary | None) -> dict[str, str]:
    """Return the outcome's values, each labelled with its count, if the summary has them all."""
    counts = outcome.summary.get("commonest", {}) if outcome else {}
    if outcome is None or len(counts) != outcome.summary.get("distinct"):
        return {}
    return {value: f"{value} ({count(counts[value], 'row')})" for value in sorted(counts)}


def needed_options(options: Options, outcome: ColumnSummary | None) -> set[str]:
    """Return the options that need a field: those that suit this outcome or have a value.

    "target" is among them where a further outcome may be added.
    """
    if outcome is None:
        return set()
    needed = {"family", *(name for name in _OF_THE_OUTCOME if getattr(options, name, None))}
    if options.family:
        can = FAMILIES[options.family].abilities
        when = {
            "positive": can.risk,
            "time": can.timed,
            "levels": can.thresholds,
            "exposure": "exposure" in can.allows,
            "target": can.several_targets,
        }
    else:
        is_number = outcome.type == "numeric"
        may_be_a_status = not is_number or "commonest" in outcome.summary
        when = {"positive": not is_number, "time": may_be_a_status, "target": is_number}
    needed |= {name for name, is_needed in when.items() if is_needed}
    if options.time:
        needed = needed - {"target"} | {"positive", *_OF_FOLLOW_UP}
    if len(options.target) > 1:
        needed.add("target")
    return needed


def candidates_among(columns: Sequence[str], choices: Choices) -> list[str]:
    """Return the columns that get a box to tick, which are those that are not of the outcome."""
    options, names = choices.options, Names(columns)
    given = [*options.get("target", []), *options.get("time", []), options.get("exposure", "")]
    taken = {names.get(name) for name in given if name}
    return [name for name in columns if name not in taken]


def layout_of(choices: Choices) -> str:
    """Return the form of model that these options ask for."""
    if "points" in choices.options:
        return "card"
    return "scorecard" if _STEPPED in choices.options.get("shape", []) else "equation"


def _forget_what_no_longer_holds(study: StoredStudy, before: Choices) -> None:
    """Forget what was said of an outcome, or of a follow-up, that has since been replaced."""
    choices, old_targets = study.choices, before.options.get("target", [])
    forgotten: Sequence[str] = ()
    if "time" in before.options and "time" not in choices.options:
        forgotten = _OF_FOLLOW_UP
    if study.targets[:1] != old_targets[:1]:
        study.record.asked_what_is_known = False
        if old_targets:
            choices.set("target", study.targets[:1])
            forgotten = (*_OF_THE_OUTCOME, "prevalence", "blank_means", "drop_blank")
    for name in forgotten:
        choices.set(name, None)
    dropped = choices.options.get("drop", [])
    choices.set("drop", [name for name in dropped if name not in study.targets])


def _apply_ticks(choices: Choices, columns: Sequence[str], posted: Posted) -> None:
    """Leave out each column that was unticked, and take back each that was ticked again."""
    ticked = set(posted_texts(posted, "known"))
    newly_ticked = ticked.difference(posted_texts(posted, "was.known"))
    drop = column_search.without(columns, choices.options.get("drop", []), newly_ticked)
    settled = {*ticked, *posted_texts(posted, "was.unknown"), *column_search.covered(columns, drop)}
    drop += [name for name in posted_texts(posted, "listed") if name not in settled]
    if "all" in posted:  # A button ticks or unticks all that the search has found.
        candidates = candidates_among(columns, choices)
        search = posted.get("find", "").strip()
        drop = column_search.without(columns, drop, set(column_search.find(candidates, search)))
        if posted["all"] == "untick":
            drop += column_search.entries_for(candidates, search)
    choices.set("drop", drop)


def _apply_wishes(choices: Choices, posted: Posted) -> None:
    """Set the options that the radio buttons stand for.

    Each button reveals a field. That field then counts as it is shown, even if it is unchanged.
    """

    def shown(name: str) -> str | None:
        return posted.get(name, "").strip() or None

    if size := _if_touched("size", posted):
        choices.set("tolerance", shown("tolerance") if size == "tolerance" else None)
        choices.set("max_size", shown("max_size") if size == "most" else None)
    if layout := _if_touched("layout", posted):
        shapes = [shape for shape in choices.options.get("shape", []) if shape != _STEPPED]
        choices.set("shape", [_STEPPED, *shapes] if layout == "scorecard" else shapes)
        choices.set("points", (shown("points") or USUAL_POINTS) if layout == "card" else None)


def _if_touched(name: str, posted: Posted) -> str | None:
    """Return the radio button that is picked, unless the page was shown with it."""
    value = posted.get(name)
    return None if value == posted.get(f"was.{name}") else value
