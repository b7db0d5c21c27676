"""`run`, `validate` and `update` as Python calls them, and the `Study` that `run` returns."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from leanfit import files
from leanfit.checker.examine import Source, examine, inputs_of
from leanfit.data.write import table_bytes
from leanfit.errors import InputError, Inquiry
from leanfit.model import file as model_file
from leanfit.model.fitted import Model, load
from leanfit.report import summary
from leanfit.report.result_tables import csv_bytes, methods_table, results_table
from leanfit.report.text.answer import headline
from leanfit.report.text.command import command
from leanfit.settings import Options, ValidationOptions
from leanfit.study.execution.first_run import compiling_side_by_side
from leanfit.study.family_choice import settle
from leanfit.study.planning import resolve
from leanfit.study.progress import FINISHED, FITS_SHARE, READING, WRITING, Listener, Progress
from leanfit.study.result import Choice, Result
from leanfit.study.rules import Rule
from leanfit.study.run import run_study, table_rules
from leanfit.validation import validate as validation
from leanfit.validation.held_back import validate_held_back
from leanfit.validation.monitor import Monitored
from leanfit.validation.validate import Validated

if TYPE_CHECKING:
    from leanfit.report.render import Report
    from leanfit.validation.update import Updated


@dataclass(frozen=True, repr=False)
class Study:
    """What nested cross-validation found, as `leanfit.run` returns it.

    `model`, `table` and `predictions` can ask about any rule without a new cross-validation.

    Attributes
    ----------
    command : str
        The command that reproduces the study.
    test : Validated or None
        The recommended model's performance on the rows that the option `test` held back.
    result : Result
        The internal record, from which every table and figure is made. Its form may change.

    Examples
    --------
    >>> study = leanfit.run("trial.csv", "died")
    >>> study.table(max_size=3)
    >>> print(study.model(max_size=3).equation())
    """

    result: Result
    command: str
    test: Validated | None = None

    def model(
        self,
        tolerance: float | str | None = None,
        *,
        max_size: float | None = None,
        rule: str | None = None,
    ) -> Model:
        """Return the recommended model, or the one that another rule chooses.

        Give at most one of the parameters. `table` says what the choice scores on unseen rows.

        Parameters
        ----------
        tolerance : float or str, optional
            The share of the best model's gain that you would give up, as 0.05 or "5%".
        max_size : float, optional
            The most variables that the model may use or, with `costs`, the budget.
        rule : {"one-se", "best"}, optional
            The smallest model within one standard error of the best, or the best itself.

        Returns
        -------
        Model
            The model, fitted to all the rows of the study.
        """
        return self._choice(tolerance, max_size, rule).model

    def table(
        self,
        tolerance: float | str | None = None,
        *,
        max_size: float | None = None,
        rule: str | None = None,
    ) -> pd.DataFrame:
        """Tabulate the model of each rule, and what it scores on unseen rows.

        Parameters
        ----------
        tolerance, max_size, rule : optional
            One more rule to list, as in `model`.

        Returns
        -------
        pandas.DataFrame
            One row for each rule.
        """
        asked = self._choice(tolerance, max_size, rule)
        choices = {choice.rule: choice for choice in (*self.result.choices.values(), asked)}
        rules = [rule for rule in table_rules(*choices) if rule in choices]
        return results_table(self.result, [choices[listed] for listed in rules])

    def methods(self) -> pd.DataFrame:
        """Compare the methods, each tuned to its best on the same folds.

        Returns
        -------
        pandas.DataFrame
            One row for each method, and one for the non-linear reference if it was fitted.
        """
        return methods_table(self.result)

    def predictions(
        self,
        tolerance: float | str | None = None,
        *,
        max_size: float | None = None,
        rule: str | None = None,
    ) -> pd.DataFrame:
        """Return the predictions that were made for rows while they were held out.

        Parameters
        ----------
        tolerance, max_size, rule : optional
            Another rule than the recommended one, as in `model`.

        Returns
        -------
        pandas.DataFrame
            One row for each tested row in each repeat, with its outcome and its prediction. The
            columns `row`, `repeat` and `fold` count from 1.
        """
        choice = self._choice(tolerance, max_size, rule)
        dataset = self.result.tested
        repeats, rows = self.result.splits.test_fold.shape
        columns: dict[str, Any] = {
            "row": np.tile(dataset.source_rows + 1, repeats),
            "repeat": np.repeat(np.arange(1, repeats + 1), rows),
            "fold": self.result.splits.test_fold.ravel() + 1,
        }
        for name, values in self.result.family.words.observed(dataset.outcome).items():
            columns[name] = np.tile(values, repeats)
        predicted = choice.predictions.reshape(repeats * rows, -1).T
        columns |= zip(choice.model.outputs, predicted, strict=True)
        if dataset.outcome.short_of_horizon is not None:
            columns["short_of_horizon"] = np.tile(dataset.outcome.short_of_horizon, repeats)
        return pd.DataFrame(columns)

    def summary(self) -> dict[str, Any]:
        """Return the contents of `summary.json` as a dict."""
        return summary.decode(self.summary_json())

    def summary_json(self) -> bytes:
        """Return the bytes of `summary.json`."""
        return summary.encode(summary.study_summary(self.result, self.test))

    def save(self, folder: str | os.PathLike[str], figures: Any = None) -> None:
        """Write the report, the summary, the tables and the models to a folder.

        Parameters
        ----------
        folder : path
            An earlier study's files in it are replaced. Any other file is left alone.
        figures : {"svg", "png", "pdf"} or list of them, optional
            The formats in which each figure is also written as a file.

        Raises
        ------
        InputError
            If the folder cannot be written, or a file of yours is in the way.
        """
        result = self.result
        figure_formats = Options.parse(figures=figures).figures
        # Several rules often choose one model, which is then encoded once.
        distinct = {choice.candidate: choice.model for choice in result.choices.values()}
        encoded = {candidate: model_file.encode(model) for candidate, model in distinct.items()}
        models = {name: encoded[choice.candidate] for name, choice in result.choices.items()}
        files.write_folder(
            folder,
            {
                **self._report().files(figure_formats),
                "tables/results.csv": csv_bytes(self.table().reset_index()),
                "summary.json": self.summary_json(),
                "model.json": models[result.recommended],
                **{f"models/{name}.json": model for name, model in models.items()},
            },
        )

    def __repr__(self) -> str:
        recommended = self.result.recommended_choice
        return f"<leanfit study. {headline(self.result, recommended)}>"

    def _repr_html_(self) -> str:
        return self._report().in_a_frame()

    def _report(self) -> "Report":
        # The charts are slow to import, and a study that is never drawn does not need them.
        from leanfit.report.render import study_report
        from leanfit.study.illustrations.illustrate import illustrate

        return study_report(self.result, illustrate(self.result), self.command, self.test)

    def _choice(self, tolerance: Any, max_size: Any, rule: Any) -> Choice:
        """Return what this rule chooses, or with no rule the recommended choice."""
        result = self.result
        options = Options.parse(tolerance=tolerance, max_size=max_size, rule=rule)
        methods = result.settings.methods
        resolve.check_max_size(options.max_size, result.sizing, methods, result.dataset)
        asked = Rule.asked_for(options.tolerance, options.rule, options.max_size)
        if asked is None:
            return result.recommended_choice
        if asked.name in result.choices:
            return result.choices[asked.name]
        return result.choose(asked)


def run(
    source: Any, target: Any = None, *, progress: Listener | None = None, **options: Any
) -> Study:
    """Find how few variables are enough to predict `target`.

    Inner cross-validation chooses among models of every size, and outer cross-validation scores
    that whole procedure on rows that it never saw. By default the smallest model that keeps 95%
    of the best model's gain over no model is recommended.

    Parameters
    ----------
    source : path, or pandas or Polars frame
        The table.
    target : str or list of str
        The column to predict, or several numeric ones.
    progress : callable, optional
        This is called at each step with a record of the `stage` in words, the share that is
        `done`, and the `seconds_left` if they are known.
    **options
        The options of `leanfit run --help` as keywords, with `_` for `-`, and with a list for a
        flag that repeats. The commonest are `drop` (columns that are not known in time),
        `positive` (the event), `time` and `horizon` (a time to an event), `groups` (rows of one
        person) and `tolerance` or `max_size` (how small). `cv` takes a scikit-learn splitter for
        the outer loop. Nothing is written unless `out` or `predictions` asks for it.

    Returns
    -------
    Study
        The models, and what they score on unseen rows.

    Raises
    ------
    InputError
        If the table or an option is at fault, or a question must be answered first.

    Examples
    --------
    >>> study = leanfit.run("trial.csv", "died", drop=["notes"])
    >>> study.table()
    >>> study.model(max_size=3).predict("new_patients.csv")
    >>> study.save("results")
    """
    return run_with(source, Options.parse(target=target, **options), progress)


def run_with(
    source: Any,
    options: Options,
    progress: Listener | None = None,
    name: str = "",
    checkpoints: Path | None = None,
) -> Study:
    """Do what `run` does, with parsed options. A `name` replaces the command that it records.

    An unfinished run keeps its folds in the folder `checkpoints`, or else in the user's cache.
    """
    report_progress = progress or (lambda _: None)
    report_progress(Progress(READING, 0.0))
    # A study reuses the memory of the cells, unless `test` needs them afterwards.
    table = Source(source, keep=bool(options.test))
    examination = examine(table, options)
    if examination.questions or examination.dataset is None:
        raise InputError.asking(examination.questions)
    with compiling_side_by_side(examination.dataset.outcome, options.jobs, run):
        dataset, settings = settle(examination.dataset, options)
        result = run_study(
            dataset,
            settings,
            cv=options.cv,
            jobs=options.jobs,
            scheduler=options.scheduler,
            progress=progress,
            checkpoints=checkpoints,
        )
        test = None
        if examination.held_back is not None:
            test = validate_held_back(result, table.cells(options), examination.held_back, options)

        study = Study(result, name or command(source, options), test)
        if options.out is not None or options.predictions is not None:
            report_progress(Progress(WRITING, FITS_SHARE))
            _write(study, source, options)
    report_progress(Progress(FINISHED, 1.0, 0.0))
    return study


def _write(study: Study, source: Any, options: Options) -> None:
    """Write the folder and the predictions. Trouble with one does not lose the other."""

    def write_predictions(path: files.PathLike) -> None:
        columns = {str(name): column.to_numpy() for name, column in study.predictions().items()}
        files.write_file(path, table_bytes(None, columns, path), inputs_of(source, options))

    inquiry = Inquiry()
    with inquiry.step():
        if options.out is not None:
            files.write_or_keep(options.out, lambda folder: study.save(folder, options.figures))
    with inquiry.step():
        if options.predictions is not None:
            files.write_or_keep(options.predictions, write_predictions)
    inquiry.stop_if_asked()


def validate(
    model: Model | str | os.PathLike[str], source: Any, **options: Any
) -> Validated | Monitored:
    """Measure a model's performance, calibration and drift on new rows.

    Parameters
    ----------
    model : Model or path
        The model, its file, or the output folder of a study.
    source : path, or pandas or Polars frame
        The new rows.
    **options
        The options of `leanfit validate --help` as keywords.

    Returns
    -------
    Validated or Monitored
        Its `table()` has each score with its interval. If no row has an outcome, the result is
        `Monitored`, whose table has each variable's shift since training.

    Raises
    ------
    InputError
        If the table or an option is at fault, or a question must be answered first.

    Examples
    --------
    >>> validated = leanfit.validate("model.json", "next_year.csv", by="hospital")
    >>> validated.table()
    """
    loaded = model if isinstance(model, Model) else load(model)
    return validation.validate_or_monitor(loaded, source, ValidationOptions.parse(**options))


def update(model: Model | str | os.PathLike[str], source: Any, **options: Any) -> "Updated":
    """Recalibrate a model on new rows whose outcome is known.

    Parameters
    ----------
    model : Model or path
        The model, its file, or the output folder of a study. It is not changed.
    source : path, or pandas or Polars frame
        The new rows.
    **options
        The options of `leanfit update --help` as keywords.

    Returns
    -------
    Updated
        Its `model` is the new model, and `before` and `after` hold the scores on these rows.

    Raises
    ------
    InputError
        If the table or an option is at fault, or a question must be answered first.

    Examples
    --------
    >>> updated = leanfit.update("model.json", "our_hospital.csv")
    >>> updated.model.save("our_model.json")
    """
    from leanfit.validation import update as updating

    loaded = model if isinstance(model, Model) else load(model)
    return updating.update(loaded, source, ValidationOptions.parse(**options))
