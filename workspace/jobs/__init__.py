"""Slow admin requests, answered in the background, and the upkeep that nobody asks for.

A view calls `starting.in_background`. Its work may call `current` and `workspace.progress`. Whatever erases
data calls `forgetting`. Upkeep is an `upkeep.Upkeep`, named in settings.UPKEEP.
"""
