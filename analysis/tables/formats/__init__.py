"""The rows of a file in each format, before any header is known."""
