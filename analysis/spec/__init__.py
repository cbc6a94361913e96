"""The frozen design and the analysis plan, with their checks. Nothing here loads a numerical library."""
