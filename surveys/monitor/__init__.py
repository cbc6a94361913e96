"""What researchers see of a study while it runs."""
