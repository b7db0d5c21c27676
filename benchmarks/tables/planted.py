"""Plant groups and orders in a public table, the host, so that the truth is known."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from string import ascii_lowercase

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from leanfit.arrays import Ints

PEOPLE = 60
MOMENTS = 150  # A series has so many rows.
FEWEST_MEASUREMENTS, MOST_MEASUREMENTS = 6, 20
Random = np.random.Generator


@dataclass(frozen=True)
class Planted:
    """A table whose outcome is y, and what the check should find in it."""

    frame: pd.DataFrame
    people: Ints | None = None  # This says whose each row is.
    in_time: bool = False
    predictor: str | None = None  # This column must stay a predictor.

    def labelled(self, **columns: object) -> "Planted":
        return replace(self, frame=self.frame.assign(**columns))


def measurements(frame: pd.DataFrame) -> pd.DataFrame | None:
    """Return a table's measurements without their names, or None if it has too few."""
    numbers = frame.select_dtypes("number").replace([np.inf, -np.inf], np.nan)
    usable = (numbers.nunique() > 20) & (numbers.isna().mean() < 0.05)
    numbers = numbers.loc[:, usable].iloc[:, :MOST_MEASUREMENTS].dropna().drop_duplicates()
    if numbers.shape[1] < FEWEST_MEASUREMENTS or len(numbers) < MOMENTS:
        return None
    return numbers.set_axis(["y", *(f"x{n}" for n in range(1, numbers.shape[1]))], axis=1)


def _repeats(host: pd.DataFrame, people: Ints, noise: float, random: Random) -> Planted:
    """Each person is a row of the host, measured again with `noise` standard deviations."""
    rows = host.sample(people.max() + 1, random_state=random)
    errors = noise * rows.std().to_numpy() * random.normal(size=(len(people), host.shape[1]))
    return Planted((rows.iloc[people] + errors).reset_index(drop=True), people)


def _visits(random: Random) -> Ints:
    """Most people come three or four times, and their rows are shuffled."""
    return random.permutation(np.repeat(np.arange(PEOPLE), 2 + random.binomial(4, 0.4, PEOPLE)))


def _words(codes: Ints, random: Random) -> list[str]:
    words = ["".join(random.choice(list(ascii_lowercase), 7)) for _ in range(codes.max() + 1)]
    return [words[code] for code in codes]


def _unlabelled(noise: float, host: pd.DataFrame, random: Random) -> Planted:
    return _repeats(host, _visits(random), noise, random)


def _labelled(name: str, form: str, host: pd.DataFrame, random: Random) -> Planted:
    people = _visits(random)
    words, visit = _words(people, random), pd.Series(people).groupby(people).cumcount() + 1
    labels = [
        form.format(number=number + 101, word=word, visit=nth)
        for number, word, nth in zip(people, words, visit, strict=True)
    ]
    return _repeats(host, people, 1, random).labelled(**{name: labels})


def _within_sites(host: pd.DataFrame, random: Random) -> Planted:
    people = _visits(random)
    labels = {"farm": _words(people // 12, random), "ewe": people % 12 + 1}
    return _repeats(host, people, 1, random).labelled(**labels)


def _panel(host: pd.DataFrame, random: Random) -> Planted:
    """The countries are too little alike to be found without their years."""
    people, years = np.divmod(np.arange(30 * 8), 8)
    labels = {"country": _words(people, random), "year": 2001 + years}
    return _repeats(host, people, 2, random).labelled(**labels)


def _walks(host: pd.DataFrame, random: Random) -> pd.DataFrame:
    """Each row keeps nine tenths of the row before."""
    rows = host.sample(MOMENTS, random_state=random)
    return pd.DataFrame(lfilter([1], [1, -0.9], rows - rows.mean(), axis=0), columns=host.columns)


_DAYS = pd.date_range("2015-01-05", periods=MOMENTS, freq="7D").strftime("%d/%m/%Y")


def _series(labels: dict[str, object], host: pd.DataFrame, random: Random) -> Planted:
    return Planted(_walks(host, random).assign(**labels), in_time=True)


def _stacked(host: pd.DataFrame, random: Random) -> Planted:
    shops = [_walks(host, random).assign(date=_DAYS, shop=shop) for shop in ("east", "west", "hub")]
    return Planted(pd.concat(shops, ignore_index=True), in_time=True)


def _makers(host: pd.DataFrame, random: Random) -> Planted:
    """Fifteen makers of very different sizes set half of every column's variance."""
    shares = 1 / np.arange(2, 17) ** 1.5
    makers = random.choice(15, 300, p=shares / shares.sum())
    frame = _repeats(host, makers, 1, random).frame
    return Planted(frame.assign(maker=_words(makers, random)), predictor="maker")


def _strangers(host: pd.DataFrame, random: Random) -> Planted:
    frame = host.sample(MOMENTS, random_state=random).reset_index(drop=True)
    # A little noise blurs the host's own groups.
    frame = frame + 0.2 * frame.std().to_numpy() * random.normal(size=frame.shape)
    ward = _words(random.integers(15, size=MOMENTS), random)
    return Planted(frame.assign(admitted=_DAYS, ward=ward), predictor="ward")


PLANTS: dict[str, Callable[[pd.DataFrame, Random], Planted]] = {
    "people with an ID": partial(_labelled, "patient_id", "{number}"),
    "people numbered under another name": partial(_labelled, "tag", "{number}"),
    "people who go by words": partial(_labelled, "tag", "{word}"),
    "people in the start of a label": partial(_labelled, "scan", "P{number}_{visit}"),
    "people numbered within sites": _within_sites,
    "countries, year by year": _panel,
    "no label, exact copies": partial(_unlabelled, 0),
    "no label, repeats with 5% noise": partial(_unlabelled, 0.05),
    "no label, repeats with 30% noise": partial(_unlabelled, 0.3),
    "a series with dates": partial(_series, {"date": _DAYS}),
    "a series with years under another name": partial(_series, {"anno": 1850 + np.arange(MOMENTS)}),
    "three stacked series": _stacked,
    "a series with no time": partial(_series, {}),
    "no groups: makers that set every column": _makers,
    "no groups or order: strangers with a date and a ward": _strangers,
}
