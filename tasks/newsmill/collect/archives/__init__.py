"""Readers of WARC, ARC, HTML and JSON Lines files."""
