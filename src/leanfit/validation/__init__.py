"""Judge a fixed model on new rows: validate it, monitor its drift, or update it."""
