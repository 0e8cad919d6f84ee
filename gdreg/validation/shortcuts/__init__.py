"""The errors that `refit` would give, without a fit for each fold and each λ.

Each shortcut gives an array of training errors and held-out errors, of shape (2, λs, splits). It
leaves NaN wherever it would lose digits or θ is not unique, and those splits are then refitted.
"""
