"""`fit_path` names the value at fault in a bad argument."""

import numpy as np
import pytest
from scipy import sparse

from leanfit import InputError, fit_path


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"weights": [1, -1, 1]}, r"weights\[1\] is -1"),
        ({"weights": [1, np.nan, 1]}, r"weights\[1\] is nan"),
        ({"weights": [0, 0, 0]}, "0 in every row"),
        ({"weights": [1, 1]}, "weights must have one value for each of X's 3 rows"),
        ({"weights": [0, 1, 1]}, "in its rows of weight above 0 has only 1"),
        ({"offset": [0, np.inf, 0]}, r"offset\[1\] is inf"),
        ({"offset": [0, 365, 0], "family": "poisson"}, "pass its logarithm"),
        ({"offset": [0, 1, 0], "family": "multinomial"}, "leave offset out"),
        ({"y": [0, -1, 1], "family": "poisson"}, r"y\[1\] is -1"),
        ({"y": [0, 0, 0], "family": "poisson"}, "nothing above 0"),
        ({"y": [1, 2, 3], "family": "ordinal"}, "no row of class 0"),
        ({"y": [0, 0, 0], "family": "multinomial"}, "no row of class 1"),
        ({"y": [0, 0.5, 1], "family": "multinomial"}, "numbered 0, 1, 2"),
        ({"family": "cox"}, "columns time and event"),
        ({"y": [[1, 5], [0, 9], [1, 2]], "family": "cox"}, r"y\[0, 1\] is 5"),
        ({"y": [[5, 1], [-9, 0], [2, 1]], "family": "cox"}, "never negative"),
        ({"y": [[5, 0], [9, 2], [2, 0]], "family": "cox"}, "no event"),
        ({"ties": "exact"}, "'efron' or 'breslow'"),
    ],
)
def test_a_bad_outcome_weight_or_offset_is_named(change, message):
    with pytest.raises(InputError, match=message):
        fit_path(**{"X": [[1, 2], [3, 4], [5, 7]], "y": [0, 1, 1], **change})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": [[1, 2], [3, np.nan], [5, 7]]}, r"X\[1, 1\] is nan"),
        ({"X": [[1, 2], [3, 4], [-np.inf, 7]], "family": "gaussian"}, r"X\[2, 0\] is -inf"),
        ({"X": [[1e200, 2], [3, 4], [5, 7]]}, "rescale"),
        ({"X": [[1, 1e-160], [3, 0], [5, 0]]}, r"X\[:, 1\] is at most 1e-160"),
        ({"y": [0, 1e-170, 0], "family": "gaussian"}, "too small"),
        ({"y": [0, 1e170, 0], "family": "gaussian"}, "rescale y"),
        ({"X": [1, 2, 3]}, "reshape"),
        ({"X": np.empty((3, 0))}, "rows and columns"),
        ({"X": [["a"], ["b"], ["c"]]}, "real numbers"),
        ({"X": np.eye(3) * 1j}, "real numbers"),
        ({"X": sparse.eye(3)}, "toarray"),
        ({"X": np.ma.masked_equal(np.eye(3), 1)}, "masked"),
        ({"y": [0, 1]}, "X's 3 rows"),
        ({"y": [0, 1, 2]}, r"y\[2\] is 2"),
        ({"y": [1, 1, 1]}, "both 0 and 1"),
        ({"y": [0, np.nan, 1], "family": "gaussian"}, r"y\[1\] is nan"),
        ({"family": "gamma"}, "one of 'binomial', 'gaussian'"),
        ({"lambdas": [1, -1]}, r"lambdas\[1\] is -1"),
        ({"lambdas": []}, "list of numbers"),
        ({"l1_ratio": 2}, "from 0"),
        ({"penalty_weights": [1]}, "2 columns"),
        ({"penalty_weights": [1, np.nan]}, r"penalty_weights\[1\]"),
    ],
)
def test_a_bad_table_or_penalty_is_named(change, message):
    with pytest.raises(InputError, match=message):
        fit_path(**{"X": [[1, 2], [3, 4], [5, 7]], "y": [0, 1, 1], **change})
