"""Numeric algorithms that several models share. Importing the package does not import numba."""
