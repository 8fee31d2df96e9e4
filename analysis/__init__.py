"""Event logs in; curves, comparisons and figures out."""
