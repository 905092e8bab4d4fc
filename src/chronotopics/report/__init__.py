"""The report, which is also the explorer: one HTML file that needs no network. And figures for papers."""

from chronotopics.report.page import write_report

__all__ = ["write_report"]
