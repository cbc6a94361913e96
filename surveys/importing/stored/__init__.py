"""A later export: who in it is stored already, and what it changes about them."""
