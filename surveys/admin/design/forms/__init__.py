"""The forms for items, questions and scales, and the controls for their options and answers."""
