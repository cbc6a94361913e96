"""Automatic metrics, and how they agree with human scores."""
