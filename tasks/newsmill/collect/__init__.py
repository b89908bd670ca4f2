"""Collection of pages from the web and from archives."""
