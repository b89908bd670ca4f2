"""The entity paper's tagger and baseline."""
