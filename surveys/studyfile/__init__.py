"""Writes a draft as a study file, and loads a study file as a draft."""
