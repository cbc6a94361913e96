"""Reads a study's data from the database for analysis."""
