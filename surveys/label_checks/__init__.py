"""Having raters check the labels of stimuli."""
