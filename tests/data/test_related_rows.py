"""Rows that belong together or follow each other are found from their values."""

import numpy as np
import pandas as pd
import pytest

import leanfit
from leanfit.checker.prepare import prepare
from leanfit.errors import InputError
from leanfit.model.training.fingerprint import fingerprint
from leanfit.settings import Options
from tests.data.plain import answered, clean, dataset, found, kinds, values

UNIT = np.repeat(np.arange(40), 6)


def noise(rows, columns=6, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, columns))).add_prefix("x")


def repeated(unit=UNIT, seed=0):
    """Half of each column's variance lies between the units."""
    own = noise(unit.max() + 1, seed=seed).iloc[unit].reset_index(drop=True)
    return (own + noise(len(unit), seed=seed + 100)).assign(y=unit % 2)


def together(groups, keys):
    return np.array_equal(groups[:, None] == groups, np.equal.outer(keys, keys))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("options", [{}, {"drop": "nest"}, {"only": "x0"}])
@pytest.mark.parametrize("label", [lambda u: f"n{u}", lambda u: u, lambda u: 1009 * u + 5])
def test_a_unit_is_found_whatever_it_is_called(label, options, seed):
    unit = np.random.default_rng(seed).permutation(UNIT)
    data = dataset(repeated(unit, seed).assign(nest=[label(u) for u in unit.tolist()]), **options)
    assert together(data.groups, unit)
    assert (data.group_column, "nest" in kinds(data)) == ("nest", False)


def test_units_are_found_in_a_long_shuffled_table():
    unit = np.random.default_rng(0).permutation(60_000) // 3
    data = dataset(repeated(unit).assign(tag=[f"t{u}_{row}" for row, u in enumerate(unit)]))
    assert data.groups.max() + 1 == len(set(zip(data.groups, unit, strict=True))) == 20_000


def test_units_that_no_column_names_are_found_if_their_rows_are_nearly_the_same():
    unit = np.random.default_rng(0).permutation(UNIT)
    frame = noise(40, 12).iloc[unit].reset_index(drop=True) + 0.1 * noise(240, 12, seed=1)
    assert together(dataset(frame.assign(y=unit % 2)).groups, unit)
    along_a_line = 0.01 * noise(240, 12).add(100 * noise(240, 1, seed=1).x0, axis=0)
    assert dataset(along_a_line.assign(y=unit % 2)).groups is None


def test_a_few_numbered_units_are_asked_about_and_a_few_kinds_are_not():
    unit = np.repeat(np.arange(7), 30)
    frame = repeated(unit) + 3 * noise(7, seed=5).iloc[unit].reset_index(drop=True).assign(y=0)
    for labels in unit + 1, [f"d{u}" for u in unit]:
        dogs, stages = answered(frame.assign(dog=labels))
        assert together(dogs.groups, unit)
        assert (stages.groups, "dog" in kinds(dogs), "dog" in kinds(stages)) == (None, False, True)
    trees = np.array(["ash", "beech", "elm", "fir", "larch", "oak", "yew"])[unit]
    assert dataset(frame.assign(species=trees)).groups is None


def test_a_few_numbered_people_are_groups_though_their_rows_are_not_alike():
    unit = np.arange(60) % 6
    data = dataset(clean(subject=unit + 308))
    assert together(data.groups, unit)
    assert "subject" not in kinds(data)
    assert dataset(clean(subject=unit + 308), categorical="subject").groups is None
    taught = np.array(["art", "biology", "english", "french", "history", "maths"])[unit]
    assert dataset(clean(subject=taught)).groups is None


@pytest.mark.parametrize("label", [lambda n: n + 1, lambda n: f"no{n}"])
def test_a_unit_that_is_numbered_within_its_site_is_found(label):
    names = {"farm": [f"farm {'abcde'[u // 8]}" for u in UNIT], "ewe": [label(u % 8) for u in UNIT]}
    data = dataset(repeated().assign(**names))
    assert together(data.groups, UNIT)
    assert data.findings[0].message.startswith("By ewe within farm, the 240 rows belong to 40")
    assert ("farm" in kinds(data), "ewe" in kinds(data)) == (True, False)
    two_effects = noise(240).add(0.5 * (UNIT // 8) + 0.3 * (UNIT % 8), axis=0)
    assert dataset(two_effects.assign(y=UNIT % 2, **names)).group_column != "ewe"


def test_what_has_one_row_at_each_time_is_a_unit():
    frame = noise(240).assign(y=UNIT % 2, week=np.arange(240) % 6)
    cows = [f"cow {chr(97 + u // 26)}{chr(97 + u % 26)}" for u in UNIT]
    assert together(dataset(frame.assign(cow=cows)[:-3]).groups, UNIT[:-3])
    assert together(dataset(frame.assign(cow=cows, week=frame.week[1:])).groups, UNIT)
    assert dataset(frame.assign(age=UNIT + 20)).groups is None
    assert dataset(frame.assign(cow=np.random.default_rng(0).permutation(cows))).groups is None


def test_a_predictor_that_fixes_a_few_columns_stays_one():
    frame = noise(240).assign(y=UNIT % 2, area=[f"a{u}" for u in UNIT], x0=UNIT / 7, x1=-UNIT / 3)
    data = dataset(frame)
    assert (data.groups, kinds(data)["area"]) == (None, "categorical")


def test_a_measurement_that_every_column_follows_is_no_unit():
    frame = (noise(240) + UNIT[:, None] / 4).assign(age=UNIT + 20, y=UNIT % 2)
    assert dataset(frame).groups is None


def test_words_are_asked_about_only_where_a_predictor_is_at_stake():
    frame = repeated().assign(breed=[f"{chr(97 + u // 26)}{chr(97 + u % 26)}" for u in UNIT])
    units, predictor = answered(frame.assign(line=frame.breed + "s", mark=frame.breed + "x"))
    assert together(units.groups, UNIT)
    assert (predictor.groups, kinds(predictor)["breed"]) == (None, "categorical")
    assert together(dataset(frame, drop="breed").groups, UNIT)
    assert together(dataset(frame.assign(week=np.arange(240) % 6)).groups, UNIT)


def test_validating_asks_nothing_and_keeps_such_rows_together():
    frame = repeated().assign(y=lambda f: f.x0 + f.x1 * f.x2)
    model = leanfit.run(frame, "y", method="kbest", repeats=1).model()
    breed = [f"{chr(97 + u // 26)}{chr(97 + u % 26)}" for u in UNIT]
    assert ("groups", "breed") in found(leanfit.validate(model, frame.assign(breed=breed)))


def test_a_predictor_asked_for_by_name_is_no_unit():
    data = dataset(repeated().assign(breed=[f"b{u}" for u in UNIT]), categorical="breed")
    assert (data.groups, kinds(data)["breed"]) == (None, "categorical")


@pytest.mark.parametrize(
    "form", ["m-{0}_{1}", "P{0}V{1}", "{0}{2}", "{0}.{3}", "patient_{0:03}_node_{1}.tif"]
)
def test_stems_count_only_where_their_rows_are_alike(form):
    ids = [form.format(u, row % 6, "abcdef"[row % 6], row % 6 + 1) for row, u in enumerate(UNIT)]
    data = dataset(repeated().assign(sample_id=ids))
    assert together(data.groups, UNIT)
    assert ids[0] in data.findings[0].private
    assert ids[0] not in data.findings[0].message
    strangers = noise(240).assign(y=UNIT % 2, sample_id=ids)
    assert dataset(strangers).groups is None
    assert together(dataset(strangers, groups="sample_id:stem").groups, UNIT)


def test_a_few_stems_are_units_if_numbered_and_kinds_if_named():
    unit = np.repeat(np.arange(6), 30)
    frame = repeated(unit) + 3 * noise(6, seed=5).iloc[unit].reset_index(drop=True).assign(y=0)
    slides = [f"P{u}_{row}" for row, u in enumerate(unit)]
    assert together(dataset(frame.assign(scan=slides)).groups, unit)
    tumours = np.array(["breast", "colon", "kidney", "liver", "lung", "skin"])[unit]
    samples = [f"{tumour}_{row}" for row, tumour in enumerate(tumours)]
    assert dataset(frame.assign(sample_id=samples)).groups is None


def test_groups_that_join_nothing_get_a_message():
    frame = clean(word=[f"{chr(97 + row // 26)}{chr(97 + row % 26)}" for row in range(60)])
    with pytest.raises(InputError, match="start of word joins no rows"):
        dataset(frame, groups="word:stem")
    assert found(dataset(frame, groups="word")) == [("no-groups", "word")]
    slides = repeated().assign(slide=[f"{u}_{row}" for row, u in enumerate(UNIT)])
    (answer,) = dataset(slides, groups="slide").findings[1].answers
    assert together(dataset(slides, **answer.options).groups, UNIT)


def test_groups_keep_the_users_labels_unless_they_are_rare_or_merged():
    frame = noise(60).assign(y=np.arange(60) % 2, ward=["b"] * 30 + ["a"] * 28 + ["bed 9"] * 2)
    assert dataset(frame, groups="ward").group_labels == ("b", "a", "group 3")
    frame["ward"] = np.arange(60) // 10
    frame.iloc[59, :6] = frame.iloc[0, :6]
    assert dataset(frame, groups="ward").group_labels == ()


@pytest.mark.parametrize("columns", [3, 6])
def test_no_copy_of_a_test_row_is_studied(columns):
    frame = noise(60, columns).assign(y=np.arange(60) / 7, part="a")
    both = pd.concat([frame, frame[:20].assign(part="b")])
    data, test = prepare(both, Options.parse(target="y", test="part=b"))
    assert (data.source_rows.tolist(), len(test)) == (list(range(20, 60)), 20)
    with pytest.raises(InputError, match=r"(?s)Nothing is left to study.*--groups none"):
        dataset(pd.concat([frame, frame.assign(part="b")]), test="part=b")


@pytest.mark.parametrize("name", ["patient_id", "nest"])
def test_no_group_of_a_test_row_is_studied(name):
    late = (UNIT < 10) & (np.arange(240) % 6 == 5)
    frame = repeated().assign(**{name: UNIT}, late=late)
    data = dataset(frame, test="late=True")
    assert data.source_rows.tolist() == list(range(60, 240))
    assert ("test-groups", name) in found(data)
    assert len(dataset(frame, test="late=True", groups="none").table) == 230


def test_validating_on_the_training_rows_says_so():
    frame, fresh = (clean(seed=seed).assign(y=lambda f: f.age + f.dose) for seed in (0, 1))
    model = leanfit.run(frame, "y", method="kbest", repeats=1).model()
    assert ("seen-before",) in found(leanfit.validate(model, frame[::-1]))
    assert ("seen-before",) not in found(leanfit.validate(model, fresh))
    shorter = frame.sample(frac=1, random_state=0).round(1).astype({"dose": "float32"})
    assert ("seen-before",) in found(leanfit.validate(model, shorter))


def test_validating_on_a_part_of_the_training_rows_says_so():
    frame, fresh = (noise(600, 3, seed).assign(y=lambda f: 1 * (f.x0 > f.x1)) for seed in (0, 1))
    model = leanfit.run(frame, "y", method="kbest", repeats=1).model()

    def seen(rows):
        return ("seen-before",) in found(leanfit.validate(model, rows))

    assert seen(frame[:200].astype("float32"))
    assert seen(pd.concat([fresh, frame]))
    assert not any(map(seen, [fresh, fresh[:200], frame[:1]]))


def test_a_sketch_never_changes_and_is_left_out_where_strangers_have_the_same_values():
    def sketch(x):
        data = dataset(pd.DataFrame({"x": x, "y": np.arange(128) % 2}))
        return fingerprint(data.table, data.outcome, ["x"]).partition("#")[2]

    assert sketch(np.arange(128) / 8) == "a360d404"
    assert sketch(np.arange(128) % 25) == ""


def test_held_back_rows_keep_their_weights_and_exposure():
    random = np.random.default_rng(0)
    frame = clean(120, w=random.uniform(1, 9, 120), years=random.uniform(1, 5, 120))
    frame = frame.assign(y=random.poisson(frame.years), late=np.arange(120) >= 80)
    options = {"weights": "w", "exposure": "years", "method": "kbest", "repeats": 1}
    outcome = leanfit.run(frame, "y", test="late=True", **options).test.outcome
    np.testing.assert_allclose(outcome.exposure, frame.years[80:])
    np.testing.assert_allclose(outcome.weights / outcome.weights[0], frame.w[80:] / frame.w[80])


DAYS = pd.date_range("2019-01-05", periods=200, freq="3D")


def walks(seed=0):
    return noise(200, seed=seed).cumsum().rename(columns={"x5": "y"})


@pytest.mark.parametrize(
    "when",
    [
        DAYS,
        *(DAYS.strftime(form) for form in ("%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d%b%Y")),
        *(DAYS.strftime(form) for form in ("%B %d, %Y", "%Y年%m月%d日", "%m/%d/%Y %I:%M %p")),
        DAYS.strftime("%Y%m%d").astype(int),
        np.arange(200),
        1970 + np.arange(200) / 4,
        [f"{1970 + row // 4} Q{row % 4 + 1}" for row in range(200)],
    ],
)
def test_a_series_is_ordered_however_its_time_is_written(when):
    frame = walks().assign(period=when).sample(frac=1, random_state=0)
    data = dataset(frame.reset_index(drop=True))
    assert (data.order_column, data.order.tolist()) == ("period", frame.index.tolist())
    assert ("order", "period") in found(data)


def test_stacked_series_are_ordered():
    shops = pd.concat([walks(seed).assign(date=DAYS, shop=f"s{seed}") for seed in range(3)])
    assert dataset(shops).order.tolist() == list(range(200)) * 3


@pytest.mark.parametrize("by_date", [False, True])
def test_series_that_share_their_dates_are_ordered_though_no_column_names_them(by_date):
    frame = pd.concat([walks(seed).assign(date=DAYS) for seed in range(6)])
    frame = frame.sort_values("date", kind="stable") if by_date else frame
    assert dataset(frame.reset_index(drop=True)).order.tolist() == frame.index.tolist()


def test_independent_rows_and_panels_need_no_order():
    patients = noise(200).assign(y=lambda f: f.x0 + f.x1, admitted=DAYS)
    assert dataset(patients).order is None
    panel = dataset(repeated().assign(person=UNIT, date=np.tile(DAYS[:6], 40)))
    assert (panel.order, panel.group_column) == (None, "person")
    built = np.random.default_rng(0).integers(1900, 2000, 200)
    houses = noise(200).add(built / 20, axis=0).rename(columns={"x5": "y"})
    assert dataset(houses.assign(year_built=built)).order is None


def test_a_time_of_day_orders_only_rows_that_run_through_it():
    frame = walks().assign(time=[f"{2 + row // 60}:{row % 60:02}:00" for row in range(200)])
    assert dataset(frame).order_column == "time"
    assert dataset(frame.sample(frac=1, random_state=0)).order is None


def test_order_as_given():
    assert dataset(walks().assign(date=DAYS), order="none").order is None
    wave = np.arange(60) % 4
    assert dataset(clean(wave=10 * wave), order="wave").order.tolist() == wave.tolist()
    with pytest.raises(InputError, match="site holds no date or number"):
        dataset(clean(), order="site")
    with pytest.raises(InputError, match="gives 2 points in time"):
        dataset(clean(wave=wave // 2), order="wave")


def visits():
    people = clean().assign(record=np.arange(60) + 500)
    return people, pd.concat([people.drop(columns="y"), people[["record", "y"]][::-1]])


def test_a_persons_predictors_and_outcome_are_brought_together():
    people, frame = visits()
    data = dataset(frame)
    assert values(data.table) == values(dataset(people[::-1]).table)
    assert data.outcome.values[:, 0].tolist() == people.y[::-1].tolist()
    assert ("joined-rows", "record", "age", "dose", "site") in found(data)


def test_rows_that_cannot_be_joined_get_a_message():
    _, frame = visits()
    weighed = frame.assign(weight=noise(120).x0.to_numpy())
    with pytest.raises(InputError, match="only on rows that have no outcome") as stop:
        dataset(weighed)
    answer = stop.value.questions[0].answers[0]
    assert values(dataset(weighed, **answer.options).table) == values(dataset(frame).table)
    with pytest.raises(InputError, match="no column says which rows are one person's"):
        dataset(frame.drop(columns="record"))


def test_a_value_repeated_beside_the_outcome_is_no_conflict():
    people, frame = visits()
    again = frame.assign(age=[*people.age, *people.age[::-1][:3], *[np.nan] * 57])
    assert values(dataset(again).table) == values(dataset(frame).table)


def test_subgroups_and_held_back_rows_follow_the_person():
    people, frame = visits()
    assert values(dataset(frame, by="site", drop="site").subgroups) == {
        "site": people.site[::-1].tolist()
    }
    assert len(dataset(frame, test="site=north").table) == sum(people.site != "north")


def test_a_person_with_two_outcomes_is_one_group():
    people = clean().assign(who=[f"k{row}" for row in range(60)])
    later = people[["who", "y"]]
    data = dataset(pd.concat([people.drop(columns="y"), later, later.assign(y=1 - later.y)]))
    assert values(data.table)["age"] == people.age.tolist() * 2
    assert together(data.groups, np.tile(np.arange(60), 2))


@pytest.mark.parametrize("cells", [lambda f: f.round().clip(-2, 2), lambda f: f > 0])
def test_copies_are_known_in_scales_and_ticks(cells):
    frame = cells(noise(100, 24)).assign(y=np.arange(100) / 7, part="a", batch="first")
    both = pd.concat([frame, frame[:30].assign(part="b", batch="second")])
    assert dataset(both, test="part=b").source_rows.tolist() == list(range(30, 100))


def test_strangers_who_agree_in_a_few_answers_are_no_copies():
    answers = noise(400, 3).round().clip(-2, 2).astype(str)
    for frame in answers, pd.get_dummies(answers), noise(400, 12) > 1:
        assert dataset(frame.assign(y=np.arange(400) % 2)).groups is None


def test_units_are_found_though_most_rows_stand_alone_or_some_lack_a_label():
    unit = np.r_[np.repeat(np.arange(40), 3), 40:190]
    data = dataset(repeated(unit).assign(nest=[f"n{u}" for u in unit]))
    assert together(data.groups, unit)
    known = np.arange(240) % 5 > 0
    data = dataset(repeated().assign(nest=pd.Series([f"n{u}" for u in UNIT]).where(known)))
    assert together(data.groups[known], UNIT[known])


def test_a_unit_is_found_amid_many_columns():
    frame = noise(40, 100).iloc[UNIT].reset_index(drop=True) + noise(240, 100, seed=1)
    frame.insert(50, "fish", [rf"scans\f{u}\{row}.png" for row, u in enumerate(UNIT)])
    assert together(dataset(frame.assign(y=UNIT % 2)).groups, UNIT)


MONTHS = pd.period_range("2001-01", periods=200, freq="M")


@pytest.mark.parametrize(
    "when",
    [
        MONTHS.strftime("%Y%m").astype(int),
        MONTHS.strftime("%YM%m"),
        pd.period_range("1970", periods=200, freq="Q").astype(str),
        1990 + np.arange(200) / 12,
        1820 + np.arange(200),
        43_000 + 7 * np.arange(200),
        1_600_000_000 + 3_600 * np.arange(200),
    ],
)
def test_a_calendar_is_known_whatever_it_is_called(when):
    frame = walks().assign(Stichtag=when).sample(frac=1, random_state=0)
    assert dataset(frame.reset_index(drop=True)).order.tolist() == frame.index.tolist()
