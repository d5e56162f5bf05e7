"""What frit tells its users about their functions.

`model` gathers graphs, kernels and breaks from dispatchers. A `report` holds them, and `text`,
`page` and `trace` write it out. `trial` is the call that `frit.explain` makes, on `copies` of the
arguments. `info` serves the `collect_info` setting.
"""
