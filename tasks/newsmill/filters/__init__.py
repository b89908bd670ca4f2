"""The sentence filters that the `sift` stage runs."""
