"""The estimators that build on an earlier audit. docs/every-build.md derives them."""
