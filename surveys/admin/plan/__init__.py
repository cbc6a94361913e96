"""The Plan and Rehearse tabs."""
