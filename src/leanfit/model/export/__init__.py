"""Write a model in forms that need no leanfit. Start at `formats.py`."""
