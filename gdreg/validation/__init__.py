"""How well a model predicts rows that it was not fitted to.

`cross_validation` has the two calls, and `result` what they return. `refit` is the definition: fit
some rows, and measure the error on the others. `shortcuts` gets the same numbers sooner.
"""
