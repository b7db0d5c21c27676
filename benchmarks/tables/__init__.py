"""The real and simulated tables that the suites run on."""
