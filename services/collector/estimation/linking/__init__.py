"""The estimator of linking accuracy."""
