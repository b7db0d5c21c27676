"""Each figure's numbers, its chart and its sentences stand together in one file.

Nothing here fits a model, and no table holds a row of the user's data.

A chart is a Vega-Lite specification with no data, so it is built once and then read from the cache.
`$name` in a chart is a placeholder, which `charts.figure.fill_chart` replaces by a table's name, a
text or a number. A chart's expressions may read the fields of `state.State`, such as `model` and
`threshold`. That is how one table of all models serves every position of a slider.

The thresholds that only decide a figure's wording, such as what counts as a clear gain, are
judgements unless a source stands beside them.
"""
