"""Batch execution and versioning of any stage."""
