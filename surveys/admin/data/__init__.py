"""The Results, Labels and Data tabs."""
