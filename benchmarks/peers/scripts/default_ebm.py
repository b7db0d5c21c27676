"""Time one fit of an Explainable Boosting Machine at its default settings.

Arguments: a CSV file with the columns `y` and `fold`, and the JSON file to write.
"""

import json
import sys
import time
from pathlib import Path

import pandas as pd
from interpret.glassbox import ExplainableBoostingClassifier, ExplainableBoostingRegressor

if __name__ == "__main__":
    table = pd.read_csv(sys.argv[1], keep_default_na=False, na_values=[""]).drop(columns="fold")
    y = table.pop("y")
    kind = ExplainableBoostingClassifier if set(y) == {0, 1} else ExplainableBoostingRegressor
    started = time.process_time()
    kind(n_jobs=1).fit(table, y)
    Path(sys.argv[2]).write_text(json.dumps({"seconds": time.process_time() - started}))
