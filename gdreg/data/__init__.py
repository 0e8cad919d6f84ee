"""Data in: arrays, files, formulas and bundled tables, each turned into a `Problem`."""
