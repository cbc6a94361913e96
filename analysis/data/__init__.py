"""A study's answers as tables: read from a bundle, pooled, scored and excluded."""
