"""Real tables on which the default study is set beside black boxes, and how they are scored."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.model_selection import KFold

from benchmarks.measuring.studies import bare_study
from benchmarks.measuring.timing import execute
from benchmarks.peers.install import PEERS_FOLDER, SCRIPTS, TABLE_MODELS, interpreter
from benchmarks.tables.public import PublicTable, r_table
from leanfit.arrays import Floats
from leanfit.study.result import Choice, Result

MOST_ROWS = 5000
FOLDS = KFold(5, shuffle=True, random_state=0)


@dataclass(frozen=True)
class LeagueTable:
    name: str
    package: str | None  # of R; None for a public table
    target: str
    drop: tuple[str, ...] = ()  # identifiers, and what is known only with the outcome

    def frame(self) -> pd.DataFrame:
        if self.package:
            table = r_table(self.package, self.name)
        else:
            table = pd.read_csv(PublicTable(f"{self.name}.csv", self.target).path, na_values=" ")
        table = table.drop(columns=list(self.drop)).dropna(subset=[self.target])
        if len(table) > MOST_ROWS:
            table = table.sample(MOST_ROWS, random_state=1)
        return table.reset_index(drop=True)

    def study(self, **options: object) -> Result:
        return bare_study(self.frame(), target=self.target, cv=FOLDS, jobs=1, **options)

    def peer(self, name: str, ours: Result) -> "Entry":
        """On the folds of our study."""
        found = self._run(name, ours, SCRIPTS / "table_models.py", name)
        return Entry(np.array(found["predictions"]), found["variables"], found["seconds"])

    def default_ebm_seconds(self, ours: Result) -> float:
        return self._run("default-ebm", ours, SCRIPTS / "default_ebm.py")["seconds"]

    def _run(self, name: str, ours: Result, script: Path, *arguments: str) -> Any:
        """Peers are slow, so their results are kept under .peers/."""
        outcome = ours.dataset.outcome.values[:, 0]
        table = (
            self.frame().drop(columns=self.target).assign(y=outcome, fold=ours.splits.test_fold[0])
        )
        text = table.to_csv(index=False)
        key = hashlib.sha256(f"{text}{script.read_text()}{TABLE_MODELS}".encode()).hexdigest()
        saved = PEERS_FOLDER / "league" / f"{self.name}-{name}-{key[:12]}.json"
        if not saved.exists():
            python, source = interpreter("tables")[0], saved.with_suffix(".csv")
            saved.parent.mkdir(parents=True, exist_ok=True)
            source.write_text(text, encoding="utf-8")
            execute(python, "-P", script, *arguments, source, saved, cores=1)
            source.unlink()
        return json.loads(saved.read_text())


@dataclass(frozen=True)
class Entry:
    predictions: Floats  # (rows,) held out
    variables: float
    seconds: float = np.nan  # of one fit, on one core

    @classmethod
    def of(cls, choice: Choice) -> "Entry":
        return cls(choice.predictions[0, :, 0], len(choice.model.variables))


# The additive method's constants were chosen on these.
LEAGUE = (
    LeagueTable("mlc_churn", "modeldata", "churn"),
    LeagueTable("attrition", "modeldata", "Attrition"),
    LeagueTable("lending_club", "modeldata", "Class"),
    LeagueTable("stackoverflow", "modeldata", "Remote"),
    LeagueTable("OJ", "ISLR", "Purchase"),
    LeagueTable("Caravan", "ISLR", "Purchase"),
    LeagueTable("HMDA", "AER", "deny"),
    LeagueTable("HealthInsurance", "AER", "insurance"),
    LeagueTable("biopsy", "MASS", "class", ("ID",)),
    LeagueTable("PSID1976", "AER", "participation", ("hours", "wage", "repwage")),
    LeagueTable("heart", None, "HeartDisease"),
    LeagueTable("german-credit", None, "default"),
    LeagueTable("telco", None, "Churn", ("customerID",)),
    LeagueTable("concrete", "modeldata", "compressive_strength"),
    LeagueTable("Hitters", "ISLR", "Salary"),
    LeagueTable("Credit", "ISLR", "Balance", ("ID",)),
    LeagueTable("Carseats", "ISLR", "Sales"),
    LeagueTable("ames", "modeldata", "Sale_Price"),
    LeagueTable("car_prices", "modeldata", "Price"),
    LeagueTable("bdims", "openintro", "wgt"),
    LeagueTable("CASchools", "AER", "math", ("read", "district", "school", "county")),
    LeagueTable("ncbirths", "openintro", "weight", ("lowbirthweight",)),
)
BINARY = LEAGUE[:13]

# Nothing was chosen on these. Keep it so.
UNSEEN = (
    LeagueTable("credit_data", "modeldata", "Status"),
    LeagueTable("cells", "modeldata", "class", ("case",)),
    LeagueTable("SwissLabor", "AER", "participation"),
    LeagueTable("CreditCard", "AER", "card", ("expenditure", "share")),
    LeagueTable("Pima.te", "MASS", "type"),
    LeagueTable("TitanicSurvival", "carData", "survived"),
    LeagueTable("email", "openintro", "spam", ("time",)),
    LeagueTable("Wage", "ISLR", "wage", ("logwage",)),
    LeagueTable("College", "ISLR", "Grad.Rate"),
    LeagueTable("Auto", "ISLR", "mpg", ("name",)),
    LeagueTable("Boston", "MASS", "medv"),
    LeagueTable("HousePrices", "AER", "price"),
)


def gain(y: Floats, predicted: Floats, binary: bool) -> float:
    """1 − the held-out log loss or squared error, over that of each fold's training mean."""
    average = np.empty(len(y))
    for train, test in FOLDS.split(y):
        average[test] = y[train].mean()
    loss = log_loss if binary else mean_squared_error
    return float(1 - loss(y, predicted) / loss(y, average))
