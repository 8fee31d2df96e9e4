"""The scenarios that ship with recspread."""
