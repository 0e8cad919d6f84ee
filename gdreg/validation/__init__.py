"""How well a model predicts rows that it was not fitted to."""
