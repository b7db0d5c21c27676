"""Real tables on which the default study is set beside black boxes, and how they are scored."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.model_selection import KFold

from benchmarks.measuring.studies import bare_study
from benchmarks.tables.public import PublicTable, r_table
from leanfit.arrays import Floats
from leanfit.study.result import Result

SAMPLED_ROWS = 5000  # A longer table is sampled down to so many rows.
FOLDS = KFold(5, shuffle=True, random_state=0)  # Every tool is tested on these.


@dataclass(frozen=True)
class LeagueTable:
    name: str
    package: str | None  # This is an R package, or None for a file of `public.py`.
    target: str
    drop: tuple[str, ...] = ()  # These are identifiers, or are known only with the outcome.

    def frame(self) -> pd.DataFrame:
        if self.package:
            table = r_table(self.package, self.name)
        else:
            table = pd.read_csv(PublicTable(f"{self.name}.csv", self.target).path, na_values=" ")
        table = table.drop(columns=list(self.drop)).dropna(subset=[self.target])
        if len(table) > SAMPLED_ROWS:
            table = table.sample(SAMPLED_ROWS, random_state=1)
        return table.reset_index(drop=True)

    def arguments(self, file: Path) -> list[str]:
        """Write the table to this file, and return the arguments of `leanfit run` for it."""
        self.frame().to_csv(file, index=False)
        return [str(file), f"--target={self.target}"]

    def study(self, **options: object) -> Result:
        return bare_study(self.frame(), target=self.target, cv=FOLDS, jobs=1, **options)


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
BINARY = LEAGUE[:13]  # The others have a numeric outcome.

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
    """Return 1 − the held-out log loss or squared error, over that of each fold's training mean."""
    average = np.empty(len(y))
    for train, test in FOLDS.split(y):
        average[test] = y[train].mean()
    loss = log_loss if binary else mean_squared_error
    return float(1 - loss(y, predicted) / loss(y, average))
