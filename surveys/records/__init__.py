"""The only code that writes participants, responses and events."""
