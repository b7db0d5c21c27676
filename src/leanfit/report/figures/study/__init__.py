"""These figures show what a study found about size, stability, sites and other variables."""
