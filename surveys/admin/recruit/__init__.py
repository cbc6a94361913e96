"""The Recruit, Watch, Participants and Team tabs."""
