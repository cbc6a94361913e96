"""Suggestions for someone who types a translation, worked out beforehand from any bilingual resource."""
