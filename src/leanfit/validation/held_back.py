"""Validate a study's recommended model on the rows that `--test` kept out of it."""

from dataclasses import fields, replace

from msgspec import structs

from leanfit.data.cells import Cells
from leanfit.data.outcome import Outcome
from leanfit.data.roles.column_options import missing_codes
from leanfit.data.table import Dataset
from leanfit.errors import Inquiry
from leanfit.families.catalogue import family_of
from leanfit.settings import Options, RowOptions, ValidationOptions
from leanfit.study.result import Result
from leanfit.validation.labelled import conform_labelled
from leanfit.validation.validate import Validated, validate


def check_held_back(dataset: Dataset, test: Cells, options: Options) -> None:
    """Read the held-back rows before the study, so that a bad cell does not waste a whole run."""
    outcome = dataset.outcome
    conform_labelled(
        test,
        dataset.table.variables,
        dataset.missing_codes,
        targets=outcome.names,
        family=family_of(outcome),
        known=outcome,
        options=replace(_row_options(options, outcome), groups="none", by=()),
    )


def validate_held_back(result: Result, cells: Cells, test: Cells, options: Options) -> Validated:
    """Validate the recommended model on `test`, the rows of `cells` that were held back."""
    model = result.recommended_choice.model
    shared = _row_options(options, result.dataset.outcome)
    # A model carries only its own variables' codes, but those of `by` and `groups` count too.
    codes = {**missing_codes(cells.names, options.missing, Inquiry()), **model.missing_codes}
    validated = validate(structs.replace(model, missing_codes=codes), test, shared)
    return replace(validated, model=model)


def _row_options(options: Options, outcome: Outcome) -> ValidationOptions:
    """Give the study's options for reading rows, as they apply to its held-back rows."""
    shared = {one.name: getattr(options, one.name) for one in fields(RowOptions)}
    if options.weights is not None:
        # The rows were sampled as the study's were, so their weights need no question.
        shared["weights_are"] = options.weights_are or "sampling"
    if options.time:
        # Their follow-up was already laid out, together with that of the study's rows.
        person = outcome.timeline.person if outcome.timeline else None
        given = None if options.groups == person else options.groups
        shared |= {"time": (outcome.columns["time"],), "start": "none", "predict_at": "row"}
        shared["groups"] = given or (person if outcome.people is not None else None)
    return ValidationOptions(**shared)
