"""Rank tests, with their exact null distributions and their estimates of a shift."""
