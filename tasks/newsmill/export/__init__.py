"""Writes a selection of articles out as a corpus."""
