"""Designing, publishing, running and exporting studies."""
