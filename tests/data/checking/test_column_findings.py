"""What the check reports of the columns that it doubts."""

import pytest

from tests.data.checking.tables import ROWS, SHUFFLED, measured
from tests.data.plain import clean, dataset, found, kinds


def test_an_id_of_few_values_is_a_variable_and_is_reported():
    data = dataset(clean(clinic_id=ROWS % 12))
    assert (kinds(data)["clinic_id"], data.groups) == ("categorical", None)
    assert found(data) == [("few-groups", "clinic_id")]


@pytest.mark.parametrize("name", ["finalwgt", "WTMEC2YR", "sampling_weight", "pweight", "fnlwgt"])
def test_a_survey_weight_is_reported_and_a_bodys_is_not(name):
    data = dataset(clean(**{name: SHUFFLED / 7}, weight=ROWS / 3, birth_wt=ROWS / 9, wgt=ROWS / 11))
    assert found(data) == [("survey-weight", name)]
    assert data.findings[0].answers[0].options == {"weights": name}


def test_a_wide_tables_findings_are_summarised():
    frame = measured(columns=600)
    frame.iloc[:, 300:550] = 1
    data = dataset(frame)
    assert [(f.kind, len(f.variables)) for f in data.findings] == [("constant", 250)]
    assert max(len(finding.message) for finding in data.findings) < 250
