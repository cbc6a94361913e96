"""Turns results into tables, figures and sentences."""

from analysis.report.report import Report

__all__ = ["Report"]
