"""A small language for a model's arithmetic, which NumPy evaluates and every export renders."""
