"""What the data says: comparisons, participant flow, curves and descriptives."""
