"""The means of measuring: clocks, whole processes, profiles, cheap studies and scores."""
