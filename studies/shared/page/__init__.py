"""This folder holds the sections that several pages share, and what every section is given."""
