"""The report: a lesson and its take as one HTML file that needs nothing else."""

from squillo.coaching.report.page import render_report

__all__ = ["render_report"]
