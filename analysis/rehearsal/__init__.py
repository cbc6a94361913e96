"""Simulated participants, and the power of a plan measured on them."""
