"""Reads responses that were collected elsewhere."""
