"""Tables in: reading files, formulas, and the bundled data sets."""
