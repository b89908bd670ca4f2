"""Crawling and archive import."""
