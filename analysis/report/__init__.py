from analysis.report.report import Report

__all__ = ["Report"]
