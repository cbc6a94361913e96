"""Stimuli that come as a table."""
