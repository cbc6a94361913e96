"""Everything from the frozen design to the report. It never imports Django."""
