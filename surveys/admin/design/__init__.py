"""The Design and Publish tabs."""
