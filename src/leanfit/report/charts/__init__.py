"""Figures are built from these parts: Vega-Lite's marks and axes, their data, and pictures."""
