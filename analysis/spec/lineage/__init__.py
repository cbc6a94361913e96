"""Following a study's parts, options and plan from one version to another. It needs no data.

Where a function takes several designs, they are by version number, and the last one is the newest.
"""
