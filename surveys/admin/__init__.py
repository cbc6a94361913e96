"""Importing a module here adds its pages to admin."""

from surveys.admin import data, studies
