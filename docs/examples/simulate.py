"""Write the tables of the worked examples beside this file. Nobody in them is real."""

from pathlib import Path

import numpy as np
import pandas as pd


def visits(random: np.random.RandomState, patients: int = 400) -> pd.DataFrame:
    """Each year's hazard rises with age and bilirubin, and falls with albumin."""
    rows = []
    for patient in range(1, patients + 1):
        age, sex = round(random.normal(58, 10)), random.choice(["female", "male"])
        log_bilirubin, albumin = random.normal(0.3, 0.7), random.normal(37, 4)
        end, died, seen = random.uniform(3, 6), 0, []
        for year in range(6):
            if year >= end:
                break
            bilirubin = round(np.exp(log_bilirubin), 1)
            sodium, platelets = round(random.normal(139, 3)), round(random.normal(240, 60))
            seen.append((patient, year, age, sex, bilirubin, round(albumin), sodium, platelets))
            log_hazard = -2.9 + (age - 58) / 20 + log_bilirubin - (albumin - 37) / 8
            wait = random.exponential(np.exp(-log_hazard))
            if wait < min(1, end - year):
                end, died = year + wait, 1
            log_bilirubin += random.normal(0.1, 0.3)
            albumin += random.normal(-0.3, 1.5)
        rows += [(*visit, np.ceil(100 * end) / 100, died) for visit in seen]
    measured = ["age", "sex", "bilirubin", "albumin", "sodium", "platelets"]
    return pd.DataFrame(rows, columns=["patient", "visit_year", *measured, "years", "died"])


def brains(random: np.random.RandomState, people: int = 400) -> pd.DataFrame:
    """Memory depends on age, the site and two regions. Other regions only reflect age and site."""
    age, site = random.uniform(50, 85, people).round(), random.randint(3, size=people)
    ageing = (age - 67) / 10
    regions = ["hippocampus", "entorhinal", "frontal", "parietal", "occipital", "insula"]
    regions += ["cingulate", "thalamus", "caudate", "putamen", "amygdala", "cerebellum"]
    own = pd.DataFrame(random.normal(size=(people, len(regions))), columns=regions)
    volumes = own.sub(0.4 * ageing, axis=0)
    volumes["frontal"] -= 1.2 * ageing
    volumes["thalamus"] += 1.5 * (site - 1)
    memory = 50 - 5 * ageing + 4 * (site - 1) + 4 * own["hippocampus"] + 3 * own["entorhinal"]
    table = pd.DataFrame({"age": age, "site": np.array(["north", "south", "west"])[site]})
    table = table.join((100 + 8 * volumes).round(1))
    return table.assign(memory=(memory + random.normal(0, 5, people)).round())


def questionnaire(random: np.random.RandomState, people: int = 400) -> pd.DataFrame:
    """Three scales are each the sum of eight items, of which the first are the most telling."""
    items, scales = {}, {}
    for scale in ("mood", "sleep", "pain"):
        trait = random.normal(size=people)
        answers = [
            np.clip(np.round(3 + loading * trait + random.normal(0, 0.8, people)), 1, 5)
            for loading in np.linspace(1.2, 0.5, 8)
        ]
        items |= {f"{scale}_{number}": one for number, one in enumerate(answers, 1)}
        scales[scale] = sum(answers)
    return pd.DataFrame(items | scales).astype(int)


def loans(random: np.random.RandomState, count: int, year: int, rise: float = 0) -> pd.DataFrame:
    """Debt, late payments and a new job raise the risk. Debt climbs by `rise` over the year."""
    day = np.sort(random.randint(365, size=count))
    table = pd.DataFrame(
        {
            "loan_id": [f"L{year}{number:04}" for number in range(count)],
            "opened": pd.Timestamp(year, 1, 1) + pd.to_timedelta(day, "D"),
            "debt_ratio": (random.gamma(6, 5, count) + rise * day / 365).round(),
            "late_payments": random.poisson(0.7, count),
            "years_employed": random.gamma(2, 3, count).round(),
            "income": random.lognormal(10.6, 0.4, count).round(-2),
            "home": random.choice(["owns", "rents"], count),
        }
    )
    log_odds = (
        -1.6
        + (table["debt_ratio"] - 30) / 12
        + 0.8 * table["late_payments"]
        - 0.2 * table["years_employed"].clip(upper=8)
    )
    return table.assign(defaulted=(random.logistic(size=count) < log_odds) * 1)


def main() -> None:
    random = np.random.RandomState(0)  # Its numbers are the same in every version of NumPy.
    # The tables share one stream of numbers. Add a new one at the end, or the others will change.
    tables = {
        "visits": visits(random),
        "brains": brains(random),
        "questionnaire": questionnaire(random),
        "loans": loans(random, 1500, 2023),
        "loans-later": loans(random, 1500, 2024, rise=12),
    }
    tables["applications"] = tables["loans-later"].drop(columns="defaulted")
    for name, table in tables.items():
        path = Path(__file__).with_name(f"{name}.csv")
        table.to_csv(path, index=False, float_format="%g", lineterminator="\n")


if __name__ == "__main__":
    main()
