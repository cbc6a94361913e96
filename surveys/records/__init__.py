"""The only code that writes participants, responses, events and the tallies' counts."""
