"""`recspread fit`: from an observed log to rates, a check of them, and a scenario that runs."""
