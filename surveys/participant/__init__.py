"""The page loop: everything that a participant's browser asks for."""
