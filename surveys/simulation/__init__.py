"""Simulated participants, stored apart from the real ones."""
