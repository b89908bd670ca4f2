"""Search, digests, models and vocabularies of a corpus."""
