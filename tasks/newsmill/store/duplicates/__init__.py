"""Queries on MinHash sketches and duplicate groups."""
