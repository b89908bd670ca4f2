"""A language-independent tagger of part of speech, case, gender and number, and its training."""
