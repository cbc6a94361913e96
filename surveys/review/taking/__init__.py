"""The review takes the study: it goes through every group's pages as a participant, and stores nothing."""
