"""The default topic classifier."""
