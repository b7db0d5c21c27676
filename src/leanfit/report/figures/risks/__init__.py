"""These figures judge the predicted risk of one event, which may be by a horizon."""
