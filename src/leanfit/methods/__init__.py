"""Each method turns a training fold into a path of models that are linear in their terms.

`catalogue` lists the methods, and `method` is their interface. Every other file here is one method,
and is imported only when a study uses it. `shared/` has what several of them need, `shapes/` the
additive method's search, and `subsets/` stepwise selection of blocks or for several targets.
"""
