"""Scores are written with the digits that a reader needs."""

from leanfit.metrics.performance import Estimate
from leanfit.report.text import formats


def test_a_difference_far_larger_than_its_score_has_few_digits():
    score, difference = Estimate(2.24, (2.0, 2.5)), Estimate(-348_339.73, (-7e5, 9.0))
    assert formats.point(difference, score) == "−348,340"


def test_a_column_of_scores_shares_its_decimals():
    leading, others = Estimate(7.6, (5.1, 12.4)), (Estimate(19.5, (12, 52)), Estimate(8.2, (5, 17)))
    assert [formats.point(one, leading) for one in others] == ["19.50", "8.20"]
    assert formats.estimated(Estimate(0.5, (0.5, 0.5))) == "0.500"
    assert formats.point(Estimate(1.0, (0.99, 1.0))) == "1.000"
