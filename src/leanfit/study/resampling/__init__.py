"""See how the chosen variables change from one bootstrap resample to the next."""
