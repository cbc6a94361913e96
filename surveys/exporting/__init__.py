"""Writes a study's data as the files of a bundle."""
