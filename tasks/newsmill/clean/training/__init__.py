"""Training of the cleaner's model."""
