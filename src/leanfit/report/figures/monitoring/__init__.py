"""These figures show how new rows differ from those that a model was trained on."""
