"""Times every command and admin action on made-up data of awkward shapes."""
