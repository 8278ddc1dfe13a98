"""Designs for linking accuracy."""
