"""What the admin areas for studies and for stimuli share."""
