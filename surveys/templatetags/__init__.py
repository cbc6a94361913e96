"""The template filters of participants' pages."""
