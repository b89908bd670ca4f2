"""Incremental maintenance of the duplicate index and groups."""
