"""Forward selection as a whole is tested as stepwise, in tests/methods."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from leanfit.solver.forward import minus_log_p


@pytest.mark.parametrize("freedom", [1, 2, 3, 8, 99])
def test_the_chi_square_tail(freedom):
    for statistic in (0.01, 1, 30, 1100, 1300):
        expected = -stats.chi2.logsf(statistic, freedom)
        assert minus_log_p(statistic, freedom) == pytest.approx(expected, abs=1e-5)
    beyond = 1e5 + np.arange(0.005, 100, 0.01)  # where the tail itself underflows
    expected = -logsumexp(stats.chi2.logpdf(beyond, freedom), b=0.01)
    assert minus_log_p(1e5, freedom) == pytest.approx(expected, abs=1e-4)
