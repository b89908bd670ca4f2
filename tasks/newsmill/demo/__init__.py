"""The fictional newspaper that `newsmill demo` crawls."""
