"""One simulated cohort, written in each of the layouts that people record follow-up in."""

import numpy as np
import pandas as pd


def cohort(people=400, seed=0):
    """The hazard is 0.1 a year at 60, and 1.65 times as high for each 10 years of age."""
    random = np.random.default_rng(seed)
    age = random.integers(40, 81, people)
    death = random.exponential(10 * np.exp(-0.05 * (age - 60)))
    end = random.uniform(3, 6, people)
    return pd.DataFrame(
        {
            "noise": random.normal(size=people).round(2),
            "age": age,
            "days": np.ceil(365 * np.minimum(death, end)).astype(int),
            "y": (death <= end) * 1,
        }
    )


def with_dates(people, write=lambda dates: dates.dt.strftime("%Y-%m-%d")):
    """Give the dates of the first and the last contact in place of the days."""
    entry = np.random.default_rng(1).integers(0, 1800, len(people))
    first = pd.Series(pd.Timestamp("2010-01-01") + pd.to_timedelta(entry, "D"))
    last = first + pd.to_timedelta(people.days, "D")
    return people.drop(columns="days").assign(seen_first=write(first), seen_last=write(last))


def day_numbers(dates):
    """Write dates as Excel stores them."""
    return (dates - pd.Timestamp("1899-12-30")).dt.days


def two_times(people):
    """Keep the time of a death in one column, and that of a last contact in another."""
    dead = people.y == 1
    times = {"to_death": people.days.where(dead), "to_contact": people.days.mask(dead)}
    return people.drop(columns="days").assign(**times)


def ages(people):
    """Give the age at the end of follow-up in place of the days."""
    return people.drop(columns="days").assign(age_out=people.age + people.days / 365)


def visits(people):
    """Give each person a visit a year, with the person's time and status on all of them."""
    rows = people.rename_axis("id").reset_index()
    rows = rows.loc[rows.index.repeat(-(-rows.days // 365))].reset_index(drop=True)
    return rows.assign(day=365 * rows.groupby("id").cumcount())


def stretches(people):
    """Give each year a row from `day` to `stop`, with the event only on the last."""
    rows = visits(people)
    rows["stop"] = np.minimum(rows.day + 365, rows.days)
    rows["y"] *= rows.stop == rows.days
    return rows.drop(columns="days").sort_values("stop", kind="stable")


def diary(people):
    """List the visits, and a last row on the day of the event or of the last contact."""
    last = people.rename_axis("id").reset_index().assign(day=people.days)
    rows = pd.concat([visits(people).assign(y=0), last]).drop(columns="days")
    return rows.sort_values(["id", "day"])


def drifting(people=600, seed=0):
    """A marker takes a random step at each yearly visit, and sets the hazard until the next."""
    random = np.random.default_rng(seed)
    marker = random.normal(size=(people, 1)) + random.normal(0, 0.5, (people, 8)).cumsum(axis=1)
    waits = random.exponential(np.exp(2.2 - 0.7 * marker))
    death = np.where(waits < 1, np.arange(8) + waits, np.inf).min(axis=1)
    end = np.minimum(death, random.uniform(5, 8, people))
    person, year = np.nonzero(np.arange(8) < end[:, None])
    return pd.DataFrame(
        {
            "id": person,
            "year": year,
            "marker": marker[person, year].round(2),
            "noise": random.normal(size=len(year)).round(2),
            "years": np.ceil(1000 * end[person]) / 1000,
            "y": (death == end)[person] * 1,
        }
    )
