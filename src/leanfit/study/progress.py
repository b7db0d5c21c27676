"""Tell which stage a study is in, how much of it is done, and how long it has left."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from numba.core import event

READING = "Reading and checking the table"
FITTING = "Fitting models"
RESAMPLING = "Seeing how stable the choice is"
SCORING = "Scoring on unseen rows"
OMITTING = "Seeing whether other variables would do"
SHUFFLING = "Shuffling the outcome"
WRITING = "Writing the results"
FINISHED = "Finished"

FITS_SHARE = 0.95  # The rest of the bar is left for writing.
_FEWEST_SECONDS = 1  # A shorter time says little about the pace.


@dataclass(frozen=True)
class Progress:
    """How far a study has come. The function in `leanfit.run(progress=...)` gets one at each step.

    Attributes
    ----------
    stage : str
        What is being done, in words for a user. The last stage is "Finished".
    done : float
        The share of the whole study that is done. It never falls, and is 1 only at the end.
    seconds_left : float or None
        The time that is left at the pace so far, or None while that is unknown.

    Examples
    --------
    >>> def show(step):
    ...     print(f"{step.stage}: {step.done:.0%}")
    >>> study = leanfit.run("patients.csv", "died", progress=show)
    """

    stage: str
    done: float
    seconds_left: float | None = None


Listener = Callable[[Progress], None]


def time_left(seconds: float | None) -> str:
    """Put the time in words, which are empty if it is unknown or nearly over."""
    if seconds is None or seconds < 1:
        return ""
    if seconds < 100:
        return f"about {seconds:.0f} s left"
    if seconds < 6000:
        return f"about {seconds / 60:.0f} min left"
    return f"about {seconds / 3600:.1f} h left"


class Tracker(event.Listener):
    """A tracker adds up the effort of finished fits, and tells a listener of each step.

    It also listens to Numba, so that time spent compiling does not count in the pace.
    """

    def __init__(
        self, listener: Listener | None, effort: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._listener, self._effort, self._clock = listener, effort, clock
        self._stage, self._spent = FITTING, 0.0
        # The pace is measured from this time, and from the share that was done by then.
        self._since: tuple[float, float] | None = None

    def begin(self, stage: str) -> None:
        self._stage = stage
        self.advance(0)

    def advance(self, effort: float) -> None:
        self._spent += effort
        now = self._clock()
        done = min(1.0, self._spent / self._effort)
        # The first step holds the work that was resumed, so the pace is measured after it.
        self._since = self._since or (now, done)
        then, before = self._since
        left = None
        if done > before and now - then > _FEWEST_SECONDS:
            left = (now - then) * (1 - done) / (done - before)
        if self._listener:
            self._listener(Progress(self._stage, FITS_SHARE * done, left))

    @contextmanager
    def ignoring_compiles(self) -> Iterator[None]:
        """Measure the pace anew after each kernel that the first run on a machine compiles."""
        with event.install_listener("numba:compile", self):
            yield

    def on_start(self, _: Any) -> None:
        pass

    def on_end(self, _: Any) -> None:
        self._since = None
