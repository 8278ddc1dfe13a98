"""Keeps a Label Studio project in step with an audit."""
