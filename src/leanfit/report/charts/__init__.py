"""The parts from which figures are built: Vega-Lite marks and axes, their data, and pictures."""
