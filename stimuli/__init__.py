"""Collections of passages and their translations."""
