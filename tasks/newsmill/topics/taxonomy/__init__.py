"""The topic tree, and the mapping of publishers' keywords to it."""
