"""The tables that `leanfit demo` runs on. Each imports only the libraries that it needs."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from leanfit.cache import cache_folder
from leanfit.errors import InputError

DEMOS = ("cancer", "survival", "wine", "heart", "ixi")
DOWNLOAD_HOST = "https://raw.githubusercontent.com"


class PublishedScore(NamedTuple):
    """The mean over repeats, with the 2.5th and 97.5th percentiles."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Published:
    """A published model's inverse penalty, C, and its scores."""

    C: float
    auprc: PublishedScore
    auroc: PublishedScore


@dataclass(frozen=True)
class Demo:
    """A demo's table, which is a path or a frame, with the keywords of `run` and its credit."""

    source: Any
    options: dict[str, Any]
    credit: str
    published: Mapping[str, Published] = field(default_factory=dict)  # The keys are rules.

    def as_csv(self) -> bytes:
        if isinstance(self.source, Path):
            return self.source.read_bytes()
        return self.source.to_csv(index=False, lineterminator="\n").encode()


@dataclass(frozen=True)
class Download:
    """A public table, pinned to one version by its checksum."""

    name: str
    place: str  # This is the path under DOWNLOAD_HOST.
    sha256: str


HEART = Download(
    "heart.csv",
    "Mahdi-20/Heart-Failure-Prediction-Dataset/37ca7a3a11a98876f67ee1947679fc6a2adaa748/heart.csv",
    "948420b084d8a3a0ca42b8419fce9aee175879e43f8aedf712377899a67aa49b",
)
IXI = Download(
    "ixi.csv",
    "pni-lab/predmod_lecture/4e043e6b8be479d383f52a496b392adee6ba5de4/ex_data/IXI/ixi.csv",
    "d06a3384cdc7cc1e635242bc2ba683c546298a4ba809e6e4f2b3760345d36a03",
)

# These are from Philip Sarajlic, "L1-Penalized Logistic Regression: Performance vs Complexity".
PUBLISHED_HEART = {
    "best": Published(
        6.2298, PublishedScore(0.931, 0.925, 0.935), PublishedScore(0.924, 0.920, 0.926)
    ),
    "within-1": Published(
        0.1073, PublishedScore(0.925, 0.919, 0.928), PublishedScore(0.919, 0.915, 0.921)
    ),
    "within-5": Published(
        0.0241, PublishedScore(0.891, 0.882, 0.898), PublishedScore(0.881, 0.874, 0.886)
    ),
    "within-10": Published(
        0.0116, PublishedScore(0.859, 0.848, 0.872), PublishedScore(0.836, 0.819, 0.852)
    ),
}


def demo(name: str) -> Demo:
    """Return a demo's table, with the options that it runs under."""
    if name == "cancer":
        credit = "Breast Cancer Wisconsin (Diagnostic), from UCI, as bundled with scikit-learn"
        table = _bundled("breast_cancer", "diagnosis")
        return Demo(table, {"target": "diagnosis", "positive": "malignant"}, credit)
    if name == "survival":
        credit = "A simulated table: none of its patients is real, and it says nothing of medicine"
        return Demo(
            _simulated_patients(), {"target": "died", "time": "years", "horizon": 5}, credit
        )
    if name == "wine":
        credit = "Wine, by Forina et al., from UCI, as bundled with scikit-learn"
        return Demo(_bundled("wine", "cultivar"), {"target": "cultivar"}, credit)
    if name == "heart":
        credit = "Heart Failure Prediction, by fedesoriano from the UCI heart tables (ODbL 1.0)"
        options = {"target": "HeartDisease", "protocol": "classic"}
        return Demo(_fetch(HEART), options, credit, PUBLISHED_HEART)
    if name == "ixi":
        credit = "The IXI study, brain-development.org, as prepared by pni-lab (CC BY-SA 3.0)"
        return Demo(_fetch(IXI), {"target": "Age", "groups": "ID"}, credit)
    raise InputError(f"The demos are {', '.join(DEMOS)}, and there is none named {name!r}.")


def _bundled(name: str, target: str) -> Any:
    """Return a table that comes with scikit-learn, with its classes by name under `target`."""
    import pandas as pd
    from sklearn import datasets

    table = getattr(datasets, f"load_{name}")()
    frame = pd.DataFrame(table.data, columns=table.feature_names)
    return frame.assign(**{target: table.target_names[table.target]})


def _simulated_patients() -> Any:
    """Simulate censored times to death.

    The hazard rises with age, stage and each doubling of creatinine, and is a U in potassium. The
    other columns are noise.
    """
    import numpy as np
    import pandas as pd

    rows = 1500
    random = np.random.RandomState(0)  # Its numbers are the same in every version of NumPy.
    table = pd.DataFrame(
        {
            "age": random.normal(64, 10, rows).round(),
            "sex": random.choice(["female", "male"], rows),
            "stage": random.choice(["early", "middle", "late"], rows),
            "creatinine": random.lognormal(0.1, 0.6, rows).round(2),
            "potassium": random.normal(4.3, 0.55, rows).round(1),
            "sodium": random.normal(139, 3, rows).round(),
            "haemoglobin": random.normal(13, 1.6, rows).round(1),
            "glucose": random.lognormal(1.8, 0.25, rows).round(1),
            "pulse": random.normal(76, 12, rows).round(),
            "smoker": random.choice(["no", "yes"], rows, p=[0.75, 0.25]),
        }
    )
    log_hazard = (
        (table["age"] - 64) / 20
        + table["stage"].map({"early": -0.5, "middle": 0.0, "late": 0.6})
        + np.log(table["creatinine"])
        + 1.6 * (table["potassium"] - 4.3).abs()
    )
    lives = 20 * random.exponential(np.exp(-log_hazard))
    followed = random.uniform(2, 10, rows)
    died = (lives < followed).astype(int)
    return table.assign(years=np.minimum(lives, followed).round(2), died=died)


def _fetch(download: Download) -> Path:
    """Return the user's copy in $LEANFIT_DATA, or else download the table once to the cache."""
    folder = os.environ.get("LEANFIT_DATA")
    if folder and Path(folder, download.name).is_file():
        return Path(folder, download.name)

    import pooch

    url, checksum = f"{DOWNLOAD_HOST}/{download.place}", f"sha256:{download.sha256}"
    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(url, checksum, download.name, cache_folder("data")))
    except (OSError, ValueError) as error:
        if isinstance(error, ValueError):
            cause = "its checksum is wrong"
        else:
            cause = error.strerror or "no answer"
        raise InputError(
            f"Could not download {download.name} ({cause}). Get it from {url}, put it in a "
            "folder, and set the environment variable LEANFIT_DATA to that folder."
        ) from None
