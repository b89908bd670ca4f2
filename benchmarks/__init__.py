"""The commands that produce every measurement in the docs: `python -m benchmarks.NAME --help`."""
