"""The estimators that build on an earlier audit. docs/methods/decisions.md derives them."""
