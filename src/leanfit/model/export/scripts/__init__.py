"""A model as a Python module or an R script. Each fills in a template in this folder."""
