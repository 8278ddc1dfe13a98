"""Other places where people answer tasks, a folder for each: webhooks, Label Studio, panels and workbooks.

A channel connects one audit to one `Platform`. `registry.PLATFORMS` lists those that can be connected.
"""
