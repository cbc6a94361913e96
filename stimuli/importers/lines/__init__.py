"""Stimuli that come with a segment on each line."""
