"""Launching a study, reconciling it with the recruiter, and paying people."""
