"""Turns a file with several rows for each participant into one with a row for each."""
