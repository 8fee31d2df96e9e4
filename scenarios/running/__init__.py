"""Campaigns, cut into jobs, run on workers, and added up."""
