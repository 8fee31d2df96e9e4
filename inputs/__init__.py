"""A scenario's network, data and observed log, over one set of users."""
