"""Freezes a draft into a design, and compares it with a published version."""
