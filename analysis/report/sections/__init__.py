"""The sections of the report. Each turns results into tables, figures and sentences."""
