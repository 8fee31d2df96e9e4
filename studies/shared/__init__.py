"""Holds what all studies use: findings, the page's common sections, and the result folder."""
