"""Rows of one person, animal or thing are found from their values, where no ID says so."""

import numpy as np
import pandas as pd
import pytest

from tests.data.checking.tables import UNIT, noise, repeated, together
from tests.data.plain import answered, clean, dataset, kinds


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
