"""Opens a file of responses: its tool, its layout, its headings and what it says of each status."""
