"""Pleat's tests. Those in Python are modules, run from the top of the checkout."""
