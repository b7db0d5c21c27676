"""The fitted model that users work with."""

import warnings
from os import PathLike
from typing import TYPE_CHECKING, Any

from leanfit.data.table import Table
from leanfit.errors import InputError
from leanfit.files import write_file
from leanfit.model.definition.fields import ModelData
from leanfit.model.display.card import card
from leanfit.model.display.equation import equation_frame, equation_text
from leanfit.model.display.scorecard import ScoreScale
from leanfit.model.file import decode, encode, locate
from leanfit.model.prediction.inputs import read_cells, typed_table
from leanfit.model.prediction.notes import count_notes, find_notes, notes_by_row
from leanfit.model.prediction.predict import predict_table, result_columns
from leanfit.settings import FileOptions

if TYPE_CHECKING:
    import pandas as pd


class Model(ModelData, frozen=True, kw_only=True):
    """A fitted model: an intercept, a link, and a contribution for each variable and pair.

    `Study.model` and `leanfit.load` return one. It works in the units of your table, and reads
    new rows by the names of their columns.

    Attributes
    ----------
    names
        The variables that the model needs.
    outputs
        The name of each column of its predictions.
    meaning : str
        What a prediction is, in words.
    """

    def predict(
        self,
        source: Any,
        *,
        horizon: float | None = None,
        reasons: int = 0,
        interval: bool = False,
        **file_options: Any,
    ) -> Any:
        """Predict the probability, risk or expected value for each row.

        Values that are unlike any in training get a warning, and `notes` says where they are.

        Parameters
        ----------
        source : path, or pandas or Polars frame
            The rows. Columns that the model does not need are ignored.
        horizon : float, optional
            For a time to an event, the time by which to predict the risk.
        reasons, interval : optional
            With either of these, the result is the frame that `results` gives.
        **file_options
            What an ambiguous file needs, such as `sheet`, `encoding` or `decimal`.

        Returns
        -------
        numpy.ndarray or pandas.DataFrame
            The array's shape is (rows,), or (rows, outputs) for several targets or classes.
        """
        if reasons or interval:
            return self.results(
                source, horizon=horizon, reasons=reasons, interval=interval, **file_options
            )
        model, table = self.at_horizon(horizon), self._read(source, file_options)
        values = predict_table(model, table)
        if counted := count_notes(find_notes(self, table), len(table)):
            warnings.warn(f"{counted} Model.notes() marks them.", stacklevel=2)
        return values[:, 0] if len(self.outputs) == 1 else values

    def results(
        self,
        source: Any,
        *,
        horizon: float | None = None,
        reasons: int = 0,
        interval: bool = False,
        score: bool = False,
        pdo: float | None = None,
        base_score: float | None = None,
        base_odds: float | None = None,
        **file_options: Any,
    ) -> "pd.DataFrame":
        """Return the columns that `leanfit predict` adds to a table.

        Parameters
        ----------
        source, horizon, **file_options
            These are as in `predict`.
        reasons : int, default 0
            How many of the variables that raise each prediction most are named.
        interval : bool, default False
            Whether to add the ends of 95% intervals.
        score : bool, default False
            Whether to add the total of the scorecard, for a model of steps.
        pdo, base_score, base_odds : float, optional
            The scorecard's points to double the odds (20), and its score (600) at the base odds
            against the event (50).

        Returns
        -------
        pandas.DataFrame
            Each row's prediction and notes, and its points and decision if the model has them.
        """
        import pandas as pd

        table = self._read(source, file_options)
        scale = ScoreScale.asked_for(score, pdo=pdo, base_score=base_score, base_odds=base_odds)
        columns = result_columns(self.at_horizon(horizon), table, reasons, interval, scale)
        columns["notes"] = notes_by_row(find_notes(self, table), len(table))
        aligned = isinstance(source, pd.DataFrame) and len(source) == len(table)
        return pd.DataFrame(columns, index=source.index if aligned else None)

    def notes(self, source: Any, **file_options: Any) -> list[str]:
        """Say which values of each row are unlike any in training.

        Parameters
        ----------
        source, **file_options
            These are as in `predict`.

        Returns
        -------
        list of str
            One text for each row, which is empty if there is nothing to say.
        """
        table = self._read(source, file_options)
        return list(notes_by_row(find_notes(self, table), len(table)))

    def _read(self, source: Any, file_options: dict[str, Any]) -> Table:
        return typed_table(self, read_cells(self, source, FileOptions.parse(**file_options)))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model file, which `leanfit.load` reads.

        Parameters
        ----------
        path : path
            The JSON file to write.
        """
        write_file(path, encode(self))

    def export(
        self, format: str, path: str | PathLike[str] | None = None, **options: Any
    ) -> str | bytes:
        """Write the model in a form that needs no leanfit.

        Parameters
        ----------
        format : {"sql", "python", "r", "latex", "scorecard", "xlsx"}
            The form to write.
        path : path, optional
            A file to which the result is also written.
        **options
            The options of `leanfit export`: `table`, `dialect`, `key`, `reasons`, `horizon`,
            `score`, `pdo`, `base_score` and `base_odds`.

        Returns
        -------
        str or bytes
            The text, or the bytes of a workbook.
        """
        # The import is here so that `predict` does not wait for the exports' libraries.
        from leanfit.model.export.formats import render

        content = render(self, format, path, options)
        if path is not None:
            write_file(path, content.encode() if isinstance(content, str) else content)
        return content

    def equation(self) -> str:
        """Return the equation in the user's units, rounded for reading."""
        return equation_text(self)

    def card(self) -> str:
        """Return the card of a model that was fitted with `points`, to be added up on paper."""
        return card(self).text()

    def table(self) -> "pd.DataFrame":
        """Return a frame of each term's coefficient, and its ratio or its effect on a number."""
        return equation_frame(self)

    def __repr__(self) -> str:
        count = len(self.variables)
        shown = ", ".join(self.names[:8]) + (", ..." if count > 8 else "")
        needs = f"{count:,} variable{'' if count == 1 else 's'}: {shown}"
        needs = needs if count else "no variable"
        method = "" if self.method == "none" else f" ({self.method})"
        return f"<leanfit model{method} of {self.meaning}, from {needs}>"


def load(path: str | PathLike[str]) -> Model:
    """Read a saved model.

    Parameters
    ----------
    path : path
        A model file, or the output folder of a study, whose recommended model is then read.

    Returns
    -------
    Model
        The model, as it was saved.

    Raises
    ------
    InputError
        If the file cannot be read, or holds no model.
    """
    try:
        data = locate(path).read_bytes()
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"Cannot read a model from {path}: {getattr(error, 'strerror', error)}. "
            "Give the model.json that `leanfit run` wrote."
        ) from None
    return decode(data, str(path), Model)
