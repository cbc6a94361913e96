"""The files that WMT publishes: its XML, its folders and its human scores."""
