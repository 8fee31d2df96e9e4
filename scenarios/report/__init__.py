"""The report of a result: one page that opens offline, and its figures as files."""

from recspread.scenarios.report.page import write_report

__all__ = ["write_report"]
