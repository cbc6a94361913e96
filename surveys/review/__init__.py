"""Checks a draft, and publishes it."""
